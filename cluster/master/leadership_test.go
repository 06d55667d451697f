package master

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/transport"
)

// oneTerm elects a master once. Its writes of workers end as store says.
type oneTerm struct {
	store   func() error
	elected bool
}

func (o *oneTerm) Campaign(ctx context.Context, _ string, _ func(string)) (*recovery.Term, error) {
	if o.elected {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	o.elected = true
	return &recovery.Term{Number: 7, Context: ctx, Resign: func() {}, Write: func(changes recovery.Records) error {
		if changes["workers/w"] == nil {
			return nil
		}
		return o.store()
	}}, nil
}

const joinTimeout = time.Second

func joinAsWorker(t *testing.T, store func() error) (*Master, *transport.Membership, error) {
	m, err := Start(settingsOf(), Options{Log: silence, Store: &oneTerm{store: store}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Stop)
	joined, err := transport.Dialer{Timeout: joinTimeout}.Join(t.Context(), []string{m.Address()},
		func(*transport.Conn) *protocol.Message {
			return &protocol.Message{Body: &protocol.Message_RegisterWorker{RegisterWorker: &protocol.RegisterWorker{Id: "w"}}}
		})
	if err == nil {
		t.Cleanup(joined.Close)
	}
	return m, joined, err
}

func TestALeaderThatCannotWriteAcceptsNobodyAndStandsDown(t *testing.T) {
	m, joined, err := joinAsWorker(t, func() error { return errors.New("fenced") })
	if state := m.State(); err == nil || state.Status != Standby || len(state.Workers) > 0 {
		t.Errorf("the worker got %v from %+v", joined, state)
	}
}

func TestALeaderWithASlowStoreIsWaitedFor(t *testing.T) {
	_, joined, err := joinAsWorker(t, func() error {
		time.Sleep(joinTimeout * 5 / 4)
		return nil
	})
	if err != nil || joined.Answer.GetRegisteredWorker().GetTerm() != 7 {
		t.Errorf("got %v, %v", joined, err)
	}
}
