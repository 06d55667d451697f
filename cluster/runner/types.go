package runner

import (
	"fmt"
	"reflect"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/wire"
)

// typeDirectory lets executors share the types that elements hold inside interfaces. The executor that encodes such a
// value publishes its type's description to the driver, and one that decodes it asks the driver by name.
type typeDirectory struct{ *session }

func (t typeDirectory) Publish(name string, typ reflect.Type) {
	description, err := t.codec.Encode(nil, func(e *wire.Encoder) { e.Type(typ) })
	if err != nil {
		t.env.Log.Warnf("other processes will not be able to read a %s inside an interface: %v", typ, err)
		return
	}
	t.link.Send(&protocol.Message{Payload: description, Body: &protocol.Message_TypeNamed{TypeNamed: name}})
}

func (t typeDirectory) Find(name string) (typ reflect.Type, err error) {
	ctx := t.link.Context()
	reply, err := t.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_FindType{FindType: name}})
	if err != nil || len(reply.Payload) == 0 {
		return nil, err
	}
	if err := t.codec.Decode(ctx, reply.Payload, nil, func(d *wire.Decoder) { typ = d.Type() }); err != nil {
		return nil, fmt.Errorf("cannot read a value inside an interface: %w", err)
	}
	return typ, nil
}
