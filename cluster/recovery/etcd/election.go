package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"

	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/transport"
)

const (
	// batchSize is within etcd's default limit of 128 operations in a transaction.
	batchSize     = 100
	farewellTime  = time.Second
	retryInterval = 200 * time.Millisecond
)

var (
	errExpired = errors.New("its session with etcd has expired")
	errDeposed = errors.New("it is no longer the leader in etcd")
)

// candidacy is one campaign's session with etcd. It has its own connection, so that it cannot inherit a dead one.
type candidacy struct {
	*store
	client   *clientv3.Client
	election *concurrency.Election
	ctx      context.Context
	end      context.CancelCauseFunc
	running  sync.WaitGroup
}

func (s *store) Campaign(ctx context.Context, address string, follow func(string)) (*recovery.Term, error) {
	client, err := clientv3.New(s.config)
	if err != nil {
		return nil, s.explain(err)
	}
	c := &candidacy{store: s, client: client}
	c.ctx, c.end = context.WithCancelCause(clientv3.WithRequireLeader(ctx))
	session, err := c.openSession()
	if err != nil {
		c.end(err)
		client.Close()
		return nil, s.explain(err)
	}
	c.election = concurrency.NewElection(session, s.electionKey)
	c.running.Go(func() { c.keep(session) })
	c.running.Go(func() { c.observe(session.Lease(), follow) })
	state, err := c.win(address)
	if err != nil {
		c.end(err)
		c.resign()
		return nil, s.explain(context.Cause(c.ctx))
	}
	return &recovery.Term{Number: c.election.Rev(), State: state, Context: c.ctx, Write: c.write, Resign: c.resign}, nil
}

func (c *candidacy) openSession() (*concurrency.Session, error) {
	ctx, cancel := context.WithTimeout(c.ctx, c.config.DialTimeout)
	defer cancel()
	// The version is checked now, so that a standby which could never take over says so at once.
	stored, err := c.client.Get(ctx, c.statePath+recovery.VersionKey)
	if err == nil {
		_, err = c.decode(stored)
	}
	if err != nil {
		return nil, err
	}
	if c.lastLease != clientv3.NoLease {
		_, _ = c.client.Revoke(ctx, c.lastLease) // The old lease is usually gone, but an etcd that restarts renews it.
	}
	seconds := int(c.ttl / time.Second)
	lease, err := c.client.Grant(ctx, int64(seconds))
	if err != nil {
		return nil, err
	}
	c.lastLease = lease.ID
	return concurrency.NewSession(c.client, concurrency.WithLease(lease.ID), concurrency.WithTTL(seconds))
}

// keep ends the campaign if the session expires. If the campaign ends first, it revokes the lease, so that a successor
// need not wait for that to expire.
func (c *candidacy) keep(session *concurrency.Session) {
	defer c.client.Close()
	select {
	case <-session.Done():
		c.end(errExpired)
	case <-c.ctx.Done():
		ctx, cancel := context.WithTimeout(context.Background(), farewellTime)
		defer cancel()
		_, _ = c.client.Revoke(ctx, session.Lease()) // else it expires
	}
}

// observe passes each other leader's address to follow. It ends the term if another leads after this master, as happens
// when someone deletes the leader's key.
func (c *candidacy) observe(own clientv3.LeaseID, follow func(string)) {
	led := false
	for again := true; again; again = transport.Pause(c.ctx, retryInterval) {
		for response := range c.election.Observe(c.ctx) {
			switch leader := response.Kvs[0]; {
			case clientv3.LeaseID(leader.Lease) == own:
				led = true
			case led:
				c.end(errDeposed)
			default:
				follow(string(leader.Value))
			}
		}
	}
}

func (c *candidacy) win(address string) (recovery.State, error) {
	if err := c.election.Campaign(c.ctx, address); err != nil {
		return recovery.State{}, err
	}
	response, err := c.fenced(clientv3.OpGet(c.statePath, clientv3.WithPrefix()))
	if err != nil {
		return recovery.State{}, err
	}
	return c.decode((*clientv3.GetResponse)(response.Responses[0].GetResponseRange()))
}

func (c *candidacy) decode(response *clientv3.GetResponse) (recovery.State, error) {
	records := recovery.Records{}
	for _, record := range response.Kvs {
		records[strings.TrimPrefix(string(record.Key), c.statePath)] = record.Value
	}
	return records.Decode(fmt.Sprintf("%s under %s", c.place(), c.statePath))
}

func (c *candidacy) write(changes recovery.Records) error {
	var operations []clientv3.Op
	for key, value := range changes {
		switch {
		case value == nil:
			operations = append(operations, clientv3.OpDelete(c.statePath+key))
		case key == recovery.VersionKey: // It goes first, since a store without it counts as damaged.
			operations = slices.Insert(operations, 0, clientv3.OpPut(c.statePath+key, string(value)))
		default:
			operations = append(operations, clientv3.OpPut(c.statePath+key, string(value)))
		}
	}
	for batch := range slices.Chunk(operations, batchSize) {
		if _, err := c.fenced(batch...); err != nil {
			return err
		}
	}
	return nil
}

// fenced runs the operations only if the key by which this master won is still there. It retries for one session
// timeout, which is enough to outlast an election among etcd's own members.
func (c *candidacy) fenced(operations ...clientv3.Op) (*clientv3.TxnResponse, error) {
	stillLeads := clientv3.Compare(clientv3.CreateRevision(c.election.Key()), "=", c.election.Rev())
	for giveUp := time.Now().Add(c.ttl); ; {
		ctx, cancel := context.WithTimeout(c.ctx, c.config.DialTimeout)
		response, err := c.client.Txn(ctx).If(stillLeads).Then(operations...).Commit()
		cancel()
		switch {
		case err == nil && response.Succeeded:
			return response, nil
		case err == nil:
			return nil, errDeposed
		case !transport.Pause(c.ctx, retryInterval):
			return nil, context.Cause(c.ctx)
		case time.Now().After(giveUp):
			return nil, err
		}
	}
}

func (c *candidacy) resign() {
	c.end(nil)
	c.running.Wait()
}
