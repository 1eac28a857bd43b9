package nats

import (
	"context"
	"fmt"
	"slices"

	"boathook/agent/api"
)

// changeMembership polls until the function waits for nothing more.
func changeMembership(ctx context.Context, login api.NATSLogin, seconds int, waitsFor func(system) (string, error)) (api.NATSMembership, error) {
	connection, err := connect(login)
	if err != nil {
		return api.NATSMembership{}, err
	}
	defer connection.Close()
	return repeat(ctx, seconds, stepInterval, func() (api.NATSMembership, bool, error) {
		detail, err := waitsFor(system{connection})
		done := detail == "" && err == nil
		return api.NATSMembership{Done: done, Detail: detail}, done, err
	})
}

// remove takes a stopped server out of the meta group. Until then it counts towards the quorum.
func remove(ctx context.Context, request api.NATSRemoveRequest) (api.NATSMembership, error) {
	type removeRequest struct {
		ID string `json:"peer_id"`
	}
	return changeMembership(ctx, request.Login, request.WaitSeconds, func(s system) (string, error) {
		members, err := s.members(ctx)
		i := slices.IndexFunc(members, func(p peer) bool { return p.ID == request.Peer.ID || p.Name == request.Peer.Name })
		if i < 0 {
			return "", err
		}
		if _, err := ask[struct{}](ctx, s.Conn, "$JS.API.SERVER.REMOVE", removeRequest{ID: members[i].ID}); err != nil {
			return "", fmt.Errorf("removing %s: %w", request.Peer.Name, err)
		}
		return "the meta leader still lists " + request.Peer.Name, nil
	})
}

// readmit waits until servers take new streams again, and are members of the meta group.
func readmit(ctx context.Context, request api.NATSReadmitRequest) (api.NATSMembership, error) {
	return changeMembership(ctx, request.Login, request.WaitSeconds, func(s system) (string, error) {
		c, err := askRunning(ctx, request.Servers, jszPath)
		if err != nil {
			return "", err
		}
		if late, err := s.awaitTag(ctx, c.servers, false); err != nil {
			return "", err
		} else if late != nil {
			return late.Pod + " takes no new streams, until the kubelet has updated its files", nil
		}
		members, err := s.members(ctx)
		for _, one := range c.servers {
			if why := whyNoMember(members, one.name); why != "" {
				return one.Pod + " " + why, err
			}
		}
		return "", err
	})
}
