package backend

import (
	"context"
	"errors"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/batch"
)

// answer replies to an executor's request. What may take long does not hold up the executor's other messages.
func (b *Backend) answer(e *remoteExecutor, link *transport.Link, request *protocol.Request, payload []byte) {
	ctx := link.Context()
	switch call := request.Call.(type) {
	case *protocol.Request_Locate:
		link.Send(transport.Reply{Texts: b.locate(e, blocks.CacheID(call.Locate))}.Message(request, nil))
	case *protocol.Request_CreateDraft, *protocol.Request_WriteDraft, *protocol.Request_FinishDraft,
		*protocol.Request_AbandonDraft:
		reply, err := e.drafts.Handle(ctx, request, payload)
		link.Send(reply.Message(request, err))
	default:
		go func() {
			reply, err := b.lookUp(ctx, request)
			link.Send(reply.Message(request, err))
		}()
	}
}

func (b *Backend) lookUp(ctx context.Context, request *protocol.Request) (reply transport.Reply, err error) {
	switch call := request.Call.(type) {
	case *protocol.Request_StampFile:
		return b.files.Stamp(ctx, call.StampFile)
	case *protocol.Request_ReadFile:
		return b.files.Read(ctx, call.ReadFile)
	case *protocol.Request_Shared:
		reply.Payload, err = b.sharedValue(call.Shared)
	case *protocol.Request_AskCode:
		reply.Payload, err = b.code.Answer(ctx, call.AskCode)
	case *protocol.Request_MovedOutputs:
		reply.Payload, err = b.movedOutputs(int(call.MovedOutputs))
	case *protocol.Request_FindType:
		reply.Payload, err = b.describeType(call.FindType)
	default:
		err = errors.New("the driver does not know that request")
	}
	return reply, err
}

func (b *Backend) sharedValue(request *protocol.Shared) ([]byte, error) {
	b.mu.Lock()
	stage := b.stageKeys[request.StageKey]
	b.mu.Unlock()
	if stage == nil {
		return nil, errors.New("the stage is over")
	}
	return stage.attachments.Get(request.Key)
}

// describeType returns nothing for a name that no process has stored.
func (b *Backend) describeType(name string) ([]byte, error) {
	if description, ok := b.types.Load(name); ok {
		return description.([]byte), nil
	}
	t := batch.Registered(name)
	if t == nil {
		return nil, nil
	}
	return b.codec.EncodeType(t)
}

// typeDirectory lets the driver read what executors have stored inside interfaces.
type typeDirectory struct{ *Backend }

// Publish has nothing to do: executors ask the driver when they meet a name.
func (typeDirectory) Publish(string, *batch.Type) {}

func (t typeDirectory) Find(name string) (*batch.Type, error) {
	description, ok := t.types.Load(name)
	if !ok {
		return nil, nil
	}
	return t.codec.DecodeType(t.ctx, description.([]byte))
}
