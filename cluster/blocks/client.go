package blocks

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/storage"
	"github.com/ferro/ferro/core/wire"
)

// Driver answers an executor's requests.
type Driver interface {
	Call(ctx context.Context, request *protocol.Request) (transport.Reply, error)
}

// Client reads the blocks of an application's executors, its own included. It is safe for concurrent use.
type Client struct {
	local  *Server
	driver Driver
	dialer transport.Dialer

	timeout, retryWait time.Duration
	retries            int
	maxInFlight        int64 // The most bytes that may be on their way to one task.

	moves moves

	mu    sync.Mutex
	peers map[string]*peer // by executor id
}

// peer is another executor, with the one connection to it.
type peer struct {
	ctx     context.Context // ends when the driver says that it is lost
	lose    context.CancelCauseFunc
	dialing chan struct{} // holds a token while conn is in use
	conn    *transport.Conn
}

var errLost = errors.New("the executor was lost")

// NewClient returns the client of the executor that local serves.
func NewClient(c *conf.Conf, security transport.Security, local *Server, driver Driver) *Client {
	inFlight := min(conf.MaxSizeInFlight.Get(c), local.Env.Memory.Share())
	return &Client{
		local: local, driver: driver, dialer: transport.NewDialer(c, security), peers: map[string]*peer{},
		timeout: conf.NetworkTimeout.Get(c), retryWait: conf.FetchRetryWait.Get(c), retries: conf.FetchRetries.Get(c),
		maxInFlight: max(inFlight, transport.Window),
	}
}

func (c *Client) peer(id string) *peer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.peers[id] == nil {
		p := &peer{dialing: make(chan struct{}, 1)}
		p.ctx, p.lose = context.WithCancelCause(context.Background())
		c.peers[id] = p
	}
	return c.peers[id]
}

// PeerLost fails whatever is being read from an executor, and will be.
func (c *Client) PeerLost(id string) {
	p := c.peer(id)
	p.lose(errLost)
	go p.drop(nil)
}

func (p *peer) connect(ctx context.Context, dialer transport.Dialer, address string) (_ *transport.Conn, err error) {
	select {
	case p.dialing <- struct{}{}:
		defer func() { <-p.dialing }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if p.conn == nil && p.ctx.Err() == nil {
		p.conn, err = dialer.Dial(ctx, address, transport.Executor)
	}
	if p.ctx.Err() != nil {
		return nil, errLost
	}
	return p.conn, err
}

// drop closes the connection, unless it has already been replaced by one other than broken. With nil it closes any.
func (p *peer) drop(broken *transport.Conn) {
	p.dialing <- struct{}{}
	defer func() { <-p.dialing }()
	if p.conn != nil && (broken == nil || broken == p.conn) {
		p.conn.Close()
		p.conn = nil
	}
}

// download is one stream of chunks.
type download struct {
	ctx    context.Context
	end    context.CancelCauseFunc
	detach func() bool
	conn   *transport.Conn
	stream grpc.ServerStreamingClient[protocol.Chunk]
	err    error // of opening it

	timeout  time.Duration
	watchdog *time.Timer
}

type opener func(context.Context, protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error)

// start returns a download that must be closed. If it cannot be opened, next says why.
func (c *Client) start(ctx context.Context, p *peer, address string, open opener) *download {
	d := &download{timeout: c.timeout}
	d.ctx, d.end = context.WithCancelCause(ctx)
	d.detach = context.AfterFunc(p.ctx, func() { d.end(errLost) })
	d.watchdog = time.AfterFunc(c.timeout, func() { d.end(fmt.Errorf("it sent nothing for %v", c.timeout)) })
	defer d.watchdog.Stop()
	d.conn, d.err = p.connect(d.ctx, c.dialer, address)
	if d.err == nil {
		d.stream, d.err = open(d.ctx, protocol.NewExecutorClient(d.conn))
	}
	return d
}

func (d *download) close() {
	d.detach()
	d.end(nil)
}

// next returns a whole chunk, or the mark that ends a block.
func (d *download) next() (chunk *protocol.Chunk, err error) {
	defer d.watchdog.Stop()
	var pieces []byte
	for err = d.err; err == nil; {
		d.watchdog.Reset(d.timeout)
		chunk, err = d.stream.Recv()
		if err != nil {
			break
		}
		if chunk.Size > 0 {
			pieces = make([]byte, 0, chunk.Size)
		}
		if pieces != nil {
			pieces = append(pieces, chunk.Data...)
			chunk.Data = pieces
		}
		if chunk.Rows > 0 || chunk.End {
			return chunk, nil
		}
	}
	if d.ctx.Err() != nil {
		return nil, context.Cause(d.ctx)
	}
	return nil, err
}

// Holders implements compute.Peers. It asks the driver again after each, since a holder that has gone may have handed
// its copy over.
func (c *Client) Holders(ctx context.Context, id storage.CacheID, action int64) iter.Seq[compute.CacheSource] {
	request, tried := &protocol.CacheRequest{Id: Name(id), Session: c.local.Session, Action: action}, map[string]bool{}
	return func(try func(compute.CacheSource) bool) {
		for {
			// If the driver does not answer, the task is ending anyway.
			reply, _ := c.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_Locate{Locate: request.Id}})
			holders := reply.Texts
			for len(holders) >= 2 && tried[holders[0]] {
				holders = holders[2:]
			}
			if len(holders) < 2 || !try(func(yield func([]byte, int) error) ([]compute.Contribution, error) {
				return c.readCached(ctx, c.peer(holders[0]), holders[1], request, yield)
			}) {
				return
			}
			tried[holders[0]] = true
		}
	}
}

func (c *Client) readCached(
	ctx context.Context, p *peer, address string, request *protocol.CacheRequest, yield func([]byte, int) error,
) (added []compute.Contribution, err error) {
	d := c.start(ctx, p, address,
		func(ctx context.Context, client protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error) {
			return client.FetchCached(ctx, request)
		})
	defer d.close()
	for {
		chunk, err := d.next()
		switch {
		case err != nil:
			p.noteFailure(d, err)
			return nil, err
		case !chunk.End:
			if err := yield(chunk.Data, int(chunk.Rows)); err != nil {
				return nil, err
			}
		case len(chunk.Data) == 0:
			return nil, nil
		default:
			err = c.local.Codec.Decode(ctx, chunk.Data, nil, func(d *wire.Decoder) { added = d.Contributions() })
			return added, err
		}
	}
}
