package nats

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boathook/agent/api"
)

// A real server cannot be made to stay unheard, so the meta leader's answer is written here.
// It is given in the account "shop", where no server answers.
func TestReadmitWaitsUntilTheMetaLeaderHearsTheServer(t *testing.T) {
	c := startConfiguredCluster(t, 3)
	for name, test := range map[string]struct {
		third peer
		want  api.NATSMembership
	}{
		"heard":       {peer{Name: "server-2", Silence: time.Second}, api.NATSMembership{Done: true}},
		"never heard": {peer{Name: "server-2"}, api.NATSMembership{Detail: c.addresses[2].Pod + " " + api.NATSNotHeard}},
		"silent":      {peer{Name: "server-2", Silence: time.Minute}, api.NATSMembership{Detail: c.addresses[2].Pod + " " + api.NATSNotHeard}},
		"not listed":  {peer{Name: "other", Current: true}, api.NATSMembership{Detail: c.addresses[2].Pod + " " + api.NATSNotAMember}},
	} {
		view, err := json.Marshal(raftView{Leader: "server-0", Peers: []peer{{Name: "server-1", Current: true}, test.third}})
		c.must(err)
		leader, err := connect(c.login("shop"))
		c.must(err)
		answers, err := leader.Subscribe("$SYS.REQ.SERVER.PING.JSZ", func(request *nats.Msg) {
			_ = request.Respond(fmt.Appendf(nil, `{"data": {"meta_cluster": %s}}`, view)) // If this fails, so does readmit.
		})
		c.must(err)
		c.must(leader.Flush())

		got, err := readmit(t.Context(), api.NATSReadmitRequest{Login: c.login("shop"), Servers: c.addresses})
		if err != nil || got != test.want {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, test.want)
		}
		c.must(answers.Unsubscribe())
		c.must(leader.Flush())
		leader.Close()
	}
}
