package nats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"boathook/agent/api"
)

// requestTimeout is longer than a leader waits for silent servers before it answers a list.
const requestTimeout = 10 * time.Second

// apiError is a server's refusal of a request.
type apiError struct {
	Code        int    `json:"err_code"`
	Description string `json:"description"`
}

func (e *apiError) Error() string { return e.Description }

func hasCode(err error, code int) bool {
	refusal, refused := errors.AsType[*apiError](err)
	return refused && refusal.Code == code
}

// ask sends a request of the JetStream or the system API, and decodes the reply. The request may be nil.
func ask[Reply any](ctx context.Context, connection *nats.Conn, subject string, request any) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return reply, err
		}
	}
	message, err := connection.RequestWithContext(ctx, subject, body)
	if err != nil {
		return reply, err
	}
	return decodeReply[Reply](message)
}

func decodeReply[Reply any](message *nats.Msg) (reply Reply, err error) {
	var status struct {
		Error *apiError `json:"error"`
	}
	if err := json.Unmarshal(message.Data, &status); err != nil {
		return reply, fmt.Errorf("reading the reply: %w", err)
	}
	if status.Error != nil {
		return reply, status.Error
	}
	err = json.Unmarshal(message.Data, &reply)
	return reply, err
}

// system is a connection to the system account.
type system struct{ *nats.Conn }

// members returns the meta leader and its peers. Unlike the monitoring ports, it reaches a leader behind a gateway.
func (s system) members(ctx context.Context) ([]peer, error) {
	type jsz struct {
		Data struct {
			Meta raftView `json:"meta_cluster"`
		} `json:"data"`
	}
	type options struct {
		LeaderOnly bool `json:"leader_only"`
	}
	reply, err := ask[jsz](ctx, s.Conn, "$SYS.REQ.SERVER.PING.JSZ", options{LeaderOnly: true})
	meta := reply.Data.Meta
	if err == nil && (meta.Leader == "" || !meta.hasQuorum()) {
		err = errors.New("it has no quorum")
	}
	if err != nil {
		return nil, fmt.Errorf("asking the meta leader: %w", err)
	}
	return append(meta.Peers, peer{Name: meta.Leader, ID: meta.LeaderID, Current: true}), nil
}

// awaitTag makes servers reload their files until each has, or lacks, the tag that stops new placements.
// The kubelet updates those files in its own time. It returns the first server that is not there yet, or nil.
func (s system) awaitTag(ctx context.Context, servers []*server, wanted bool) (late *server, err error) {
	for _, one := range servers {
		if slices.Contains(one.tags, api.NATSNoPlacementTag) == wanted {
			continue
		}
		if _, err := ask[struct{}](ctx, s.Conn, "$SYS.REQ.SERVER."+one.id+".RELOAD", struct{}{}); err != nil {
			return nil, fmt.Errorf("%s does not reload its configuration: %w", one.Pod, err)
		}
		if late == nil {
			late = one
		}
	}
	return late, nil
}

// repeat polls until the result is finished or the time is up, and returns the last result.
func repeat[Result any](ctx context.Context, seconds int, interval time.Duration, poll func() (result Result, finished bool, err error)) (Result, error) {
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	for {
		result, finished, err := poll()
		if finished || time.Now().After(deadline) {
			return result, err
		}
		select {
		case <-ctx.Done():
			var none Result
			return none, ctx.Err()
		case <-time.After(interval):
		}
	}
}
