package transport

import (
	"context"
	"errors"
	"sync"

	"github.com/ferro/ferro/cluster/protocol"
)

// Reply is the driver's answer to a request.
type Reply struct {
	Number  int64
	Texts   []string
	Payload []byte
}

// Message addresses the reply, or err in its place, to a request.
func (r Reply) Message(request *protocol.Request, err error) *protocol.Message {
	reply := &protocol.Reply{Id: request.Id, Number: r.Number, Texts: r.Texts}
	if err != nil {
		reply.Error, r.Payload = protocol.Text(err.Error()), nil
	}
	return &protocol.Message{Payload: r.Payload, Body: &protocol.Message_Reply{Reply: reply}}
}

// Caller makes an executor's requests of its driver, over the link that the driver opened.
// It is safe for concurrent use.
type Caller struct {
	link *Link

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan *protocol.Message
}

// NewCaller returns a caller, which must be given every reply that arrives.
func NewCaller(link *Link) *Caller {
	return &Caller{link: link, waiting: map[int64]chan *protocol.Message{}}
}

// Pending waits for the reply to a request. Call it at most once.
type Pending func(ctx context.Context) (Reply, error)

// Start sends a request. The driver handles those about drafts in order.
func (c *Caller) Start(request *protocol.Request, payload []byte) Pending {
	inbox := make(chan *protocol.Message, 1)
	c.mu.Lock()
	c.lastID++
	request.Id, c.waiting[c.lastID] = c.lastID, inbox
	c.mu.Unlock()
	c.link.Send(&protocol.Message{Payload: payload, Body: &protocol.Message_Request{Request: request}})
	return func(ctx context.Context) (Reply, error) {
		select {
		case message := <-inbox:
			reply := message.GetReply()
			if reply.Error != "" {
				return Reply{}, errors.New(reply.Error)
			}
			return Reply{reply.Number, reply.Texts, message.Payload}, nil
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		case <-c.link.Context().Done():
			return Reply{}, errors.New("the driver is gone")
		}
	}
}

// Call sends a request and waits for its reply.
func (c *Caller) Call(ctx context.Context, request *protocol.Request) (Reply, error) {
	return c.Start(request, nil)(ctx)
}

// Deliver takes a message whose body is a reply.
func (c *Caller) Deliver(message *protocol.Message) {
	id := message.GetReply().GetId()
	c.mu.Lock()
	defer c.mu.Unlock()
	if inbox := c.waiting[id]; inbox != nil {
		delete(c.waiting, id)
		inbox <- message
	}
}
