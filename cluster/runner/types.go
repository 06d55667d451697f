package runner

import (
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/batch"
)

// typeDirectory lets executors share the types that elements hold inside interfaces. The executor that encodes such a
// value publishes its type's description to the driver, and one that decodes it asks the driver by name.
type typeDirectory struct{ *session }

func (t typeDirectory) Publish(name string, typ *batch.Type) {
	description, err := t.codec.EncodeType(typ)
	if err != nil {
		t.env.Log.Warnf("other processes will not be able to read a %s inside an interface: %v", typ, err)
		return
	}
	t.link.Send(&protocol.Message{Payload: description, Body: &protocol.Message_TypeNamed{TypeNamed: name}})
}

func (t typeDirectory) Find(name string) (*batch.Type, error) {
	ctx := t.link.Context()
	reply, err := t.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_FindType{FindType: name}})
	if err != nil || len(reply.Payload) == 0 {
		return nil, err
	}
	return t.codec.DecodeType(ctx, reply.Payload)
}
