package submit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ferro/ferro/cluster/backend"
	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

const (
	pollInterval = 200 * time.Millisecond
	// answerTimeout is how long a master has to answer a small request before it is sent again.
	answerTimeout = 20 * time.Second
)

// Client is the Cluster that talks to the leader of a standalone cluster. It is for one goroutine.
type Client struct {
	conf   *conf.Conf
	dialer transport.Dialer
	log    *event.Logger

	link    *transport.Link
	answers chan *protocol.Message
}

// refusal is the answer of a master or worker that cannot meet a request.
type refusal string

func (r refusal) Error() string { return string(r) }

// Connect finds the leader among the masters that the settings name.
func Connect(ctx context.Context, settings *conf.Conf, log *event.Logger) (*Client, error) {
	security, err := transport.LoadSecurity(settings)
	if err != nil {
		return nil, err
	}
	c := &Client{conf: settings, dialer: transport.NewDialer(settings, security), log: log}
	return c, c.connect(ctx)
}

func (c *Client) connect(ctx context.Context) error {
	greeting := func(*transport.Conn) *protocol.Message {
		return &protocol.Message{Body: &protocol.Message_FindLeader{FindLeader: true}}
	}
	masters := conf.MasterURL.Get(c.conf).Addresses
	joined, err := c.dialer.FirstJoin(ctx, masters, greeting, conf.LeaderTimeout.Get(c.conf), c.log)
	if err != nil {
		return err
	}
	link := transport.NewLink(joined.Stream, transport.NewPulse(c.conf, conf.NetworkTimeout))
	answers := make(chan *protocol.Message, 1) // There is one request at a time.
	go func() {
		defer joined.Close()
		_ = link.Run(func(message *protocol.Message) { // The link's context has the error.
			if message.GetLeadership() == nil {
				answers <- message
			}
		})
	}()
	c.link, c.answers = link, answers
	return nil
}

// Close implements Cluster.
func (c *Client) Close() { c.link.Close(transport.ErrDisconnected) }

// call sends a request, and sends it again to the next leader if this one is lost before it answers.
func (c *Client) call(ctx context.Context, request *protocol.Message) (*protocol.Message, error) {
	var giveUp time.Time
	for {
		answer, err := c.callOnce(ctx, request)
		if reason := answer.GetRequestRefused(); reason != "" {
			return nil, refusal(reason)
		}
		if err == nil {
			return answer, nil
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(conf.LeaderTimeout.Get(c.conf))
		}
		for c.Close(); err != nil; err = c.connect(ctx) {
			if time.Now().After(giveUp) || !transport.Pause(ctx, pollInterval) {
				return nil, fmt.Errorf("lost the master: %w", err)
			}
		}
	}
}

func (c *Client) callOnce(ctx context.Context, request *protocol.Message) (*protocol.Message, error) {
	var late <-chan time.Time
	if request.Payload == nil { // A bundle may take any time, so only the link's heartbeats limit that.
		late = time.After(answerTimeout)
	}
	c.link.Send(request)
	select {
	case answer := <-c.answers:
		return answer, nil
	case <-late:
		return nil, fmt.Errorf("no answer in %v", answerTimeout)
	case <-c.link.Context().Done():
		return nil, context.Cause(c.link.Context())
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Submit implements Cluster.
func (c *Client) Submit(ctx context.Context, job *Job) (*protocol.DriverStatus, error) {
	bundle, err := job.Encode()
	if err != nil {
		return nil, err
	}
	application := backend.Describe(c.conf)
	submission := &protocol.Submission{
		Id: NewID(), Name: application.Name, User: application.User, Host: application.Host,
		Supervise: conf.Supervise.Get(c.conf), Memory: conf.DriverMemory.Get(c.conf),
		ExecutorMemory: application.ExecutorMemory,
	}
	answer, err := c.call(ctx, &protocol.Message{
		Payload: bundle, Body: &protocol.Message_SubmitDriver{SubmitDriver: submission},
	})
	return answer.GetDriverStatus(), err
}

// Status implements Cluster.
func (c *Client) Status(ctx context.Context, id string) (*protocol.DriverStatus, error) {
	answer, err := c.call(ctx, &protocol.Message{Body: &protocol.Message_QueryDriver{QueryDriver: protocol.Text(id)}})
	return answer.GetDriverStatus(), err
}

// Settle implements Cluster. It also waits while a worker is stopping a driver.
func (c *Client) Settle(ctx context.Context, status *protocol.DriverStatus) (_ *protocol.DriverStatus, err error) {
	for err == nil && status.HasProcess && status.State != master.Running && transport.Pause(ctx, pollInterval/4) {
		status, err = c.Status(ctx, status.Id)
	}
	return status, err
}

// Kill implements Cluster.
func (c *Client) Kill(ctx context.Context, id string) (*protocol.DriverStatus, error) {
	answer, err := c.call(ctx, &protocol.Message{Body: &protocol.Message_KillDriver{KillDriver: protocol.Text(id)}})
	if err != nil {
		return nil, err
	}
	return c.Settle(ctx, answer.GetDriverStatus())
}

// Logs implements Cluster.
func (c *Client) Logs(ctx context.Context, id string, follow bool, out io.Writer) error {
	var attempt int32
	var offset int64
	for {
		// The status is taken first, so that the log of a driver that has ended is read to its end.
		status, err := c.Status(ctx, id)
		if err != nil {
			return err
		}
		if status.Attempts != attempt {
			attempt, offset = status.Attempts, 0
			if attempt > 1 {
				c.log.Warnf("this is the log of attempt %d, on %s", attempt, status.WorkerHost)
			}
		}
		if attempt > 0 {
			offset, err = c.copyLog(ctx, &protocol.LogRange{DriverId: status.Id, Attempt: attempt, Offset: offset}, out)
		}
		_, isWorkerAway := errors.AsType[refusal](err)
		isOver := !status.HasProcess && status.State != master.Submitted
		if !follow || isOver || err != nil && !isWorkerAway || !transport.Pause(ctx, pollInterval) {
			return err
		}
	}
}

// copyLog copies a log up to its present end, and returns the offset that it reached.
func (c *Client) copyLog(ctx context.Context, from *protocol.LogRange, out io.Writer) (int64, error) {
	for offset := from.Offset; ; {
		answer, err := c.call(ctx, &protocol.Message{Body: &protocol.Message_ReadLog{
			ReadLog: &protocol.LogRange{DriverId: from.DriverId, Attempt: from.Attempt, Offset: offset},
		}})
		if err != nil {
			return offset, err
		}
		if reason := answer.GetLogPiece().GetError(); reason != "" {
			return offset, refusal(reason)
		}
		written, err := out.Write(answer.Payload)
		offset += int64(written)
		if err != nil || written < transport.PieceSize {
			return offset, err
		}
	}
}
