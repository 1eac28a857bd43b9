package nats

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// raftView is one server's view of a Raft group. Only the leader knows how the peers are doing.
type raftView struct {
	Leader string `json:"leader"`
	// LeaderID is set only for the meta group.
	LeaderID string `json:"peer"`
	// Peers leaves out the server itself, unless it knows no leader.
	Peers []peer `json:"replicas"`
	// Size is set only for the meta group.
	Size int `json:"cluster_size"`
}

type peer struct {
	Name    string `json:"name"`
	ID      string `json:"peer"`
	Offline bool   `json:"offline"`
	Current bool   `json:"current"`
	// Silence is the time since the peer was last heard. It is 0 if that was never, or in this very moment.
	Silence time.Duration `json:"active"`
}

// maxSilence is five heartbeats. A leader without a quorum takes up to 20 seconds to step down by itself.
const maxSilence = 5 * time.Second

func (p peer) online() bool { return !p.Offline && p.Silence < maxSilence }

// heard is online, but false for a peer that has sent no Raft message since the leader started.
// It suits only the meta group: in a busy stream, a peer is often just heard and yet not current.
func (p peer) heard() bool { return p.online() && (p.Silence > 0 || p.Current) }

// hasQuorum reports whether the leader with this view hears from enough peers.
func (v *raftView) hasQuorum() bool {
	online := 1
	for _, peer := range v.Peers {
		if peer.online() {
			online++
		}
	}
	return online > max(v.Size, len(v.Peers)+1)/2
}

// readJSZ reads the answer piece by piece. It takes about a kilobyte for
// each consumer, so the whole of it may not fit in the monitor's memory.
func (s *server) readJSZ(body *json.Decoder) error {
	var id string
	err := readObject(body, fields{
		"server_id":       into(&id),
		"disabled":        into(&s.disabled),
		"meta_cluster":    into(&s.meta),
		"account_details": each(s.readAccount),
	})
	if err == nil && id == "" {
		return errors.New("/jsz names no server")
	}
	return err
}

func (s *server) readAccount(body *json.Decoder) error {
	var account string
	first := len(s.replicas)
	err := readObject(body, fields{"id": into(&account), "stream_detail": each(s.readStream)})
	for _, r := range s.replicas[first:] {
		r.account = account
	}
	return err
}

func (s *server) readStream(body *json.Decoder) error {
	var (
		name    string
		created time.Time
		view    raftView
		config  struct {
			Replicas int `json:"num_replicas"`
		}
		state struct {
			Messages uint64    `json:"messages"`
			First    time.Time `json:"first_ts"`
			Last     uint64    `json:"last_seq"`
		}
	)
	first := len(s.replicas)
	err := readObject(body, fields{
		"name": into(&name), "created": into(&created), "cluster": into(&view), "state": into(&state),
		"config": into(&config), "consumer_detail": each(s.readConsumer),
	})
	stream := s.addReplica(&view, state.Last, created)
	stream.wanted = config.Replicas
	if state.Messages > 0 {
		stream.oldest = state.First.Unix()
	}
	for _, r := range s.replicas[first:] {
		r.stream = name
	}
	return err
}

func (s *server) readConsumer(body *json.Decoder) error {
	var consumer struct {
		Name    string    `json:"name"`
		Created time.Time `json:"created"`
		View    raftView  `json:"cluster"`
		// The stream sequence would not do: a leader moves it past messages that the consumer filters out.
		AckFloor struct {
			Sequence uint64 `json:"consumer_seq"`
		} `json:"ack_floor"`
	}
	err := body.Decode(&consumer)
	s.addReplica(&consumer.View, consumer.AckFloor.Sequence, consumer.Created).consumer = consumer.Name
	return err
}

func (s *server) addReplica(view *raftView, position uint64, created time.Time) *replica {
	r := &replica{server: s, position: position, created: created.Unix(), replicated: len(view.Peers) > 0, peers: len(view.Peers)}
	switch {
	case view.Leader != s.name && r.replicated:
		r.follows = view.Leader
	case view.hasQuorum():
		r.leads = true
		for _, peer := range view.Peers {
			r.followers = append(r.followers, peer.Name)
		}
	}
	s.replicas = append(s.replicas, r)
	return r
}

// reader reads the next JSON value.
type reader func(*json.Decoder) error

// fields holds the readers of an object's fields, by name.
type fields map[string]reader

func into[T any](target *T) reader {
	return func(body *json.Decoder) error { return body.Decode(target) }
}

// each returns the reader of an array.
func each(element reader) reader {
	return func(body *json.Decoder) error { return readBetween(body, '[', element) }
}

// readObject skips the fields that have no reader.
func readObject(body *json.Decoder, known fields) error {
	return readBetween(body, '{', func(body *json.Decoder) error {
		token, err := body.Token()
		if err != nil {
			return err
		}
		if name, _ := token.(string); known[name] != nil {
			return known[name](body)
		}
		return body.Decode(&json.RawMessage{})
	})
}

// readBetween reads an opening bracket, the items, and the closing bracket.
func readBetween(body *json.Decoder, opening json.Delim, item reader) error {
	switch token, err := body.Token(); {
	case err != nil:
		return err
	case token != opening:
		return fmt.Errorf("found %v in place of %v", token, opening)
	}
	for body.More() {
		if err := item(body); err != nil {
			return err
		}
	}
	_, err := body.Token()
	return err
}
