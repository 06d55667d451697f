package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/wire"
)

// stage stands in for a stage until its first task has decoded it, which may mean waiting for the driver.
type stage struct {
	session *session
	header  *protocol.Stage
	standIn executor.Stage

	decoding chan struct{} // holds a token while the rest is in use
	encoded  []byte
	decoded  *executor.Stage
}

func newStage(s *session, header *protocol.Stage, encoded []byte) *stage {
	st := &stage{session: s, header: header, encoded: encoded, decoding: make(chan struct{}, 1)}
	st.standIn.Plan = st
	return st
}

// typedRows is a task's result with what is needed to encode it.
type typedRows struct {
	elem *batch.Type
	rows any
}

// Run implements executor.Plan.
func (st *stage) Run(tc *executor.TaskContext) (executor.Result, error) {
	decoded, err := st.load(tc)
	if err != nil {
		return executor.Result{}, executor.Fatal(err)
	}
	tc.Stage = decoded
	result, err := decoded.Plan.Run(tc)
	result.Value = typedRows{decoded.Plan.(*compute.Stage).Node.Type, result.Value}
	return result, err
}

func (st *stage) load(ctx context.Context) (*executor.Stage, error) {
	select {
	case st.decoding <- struct{}{}:
		defer func() { <-st.decoding }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	s := st.session
	if st.decoded != nil {
		return st.decoded, nil
	}
	if st.header.Error != "" {
		return nil, errors.New(st.header.Error)
	}
	if _, err := s.given(); err != nil {
		return nil, err
	}
	var decoded *executor.Stage
	err := s.codec.Decode(ctx, st.encoded, st.fetchShared, func(d *wire.Decoder) {
		if d.Bool() {
			setLocalZone(d.Zone())
		}
		decoded = d.Stage(s.env)
	})
	if err != nil {
		return nil, fmt.Errorf("the executor cannot load the stage: %w", err)
	}
	s.epochs.catchUp(s.env.Store, decoded.Plan.(*compute.Stage).Node)
	st.decoded, st.encoded = decoded, nil
	return decoded, nil
}

func (st *stage) fetchShared(ctx context.Context, key string) ([]byte, error) {
	shared := &protocol.Shared{StageKey: st.header.Key, Key: key}
	if !wire.IsTaskInput(key) {
		return st.session.copies.Bytes(ctx, &protocol.Content{Kind: &protocol.Content_Shared{Shared: shared}})
	}
	reply, err := st.session.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_ReadInput{ReadInput: shared}})
	return reply.Payload, err
}

func (s *session) launch(sent []*protocol.Task) {
	tasks := make([]*executor.Task, len(sent))
	for i, task := range sent {
		tasks[i] = &executor.Task{
			ID: task.Id, Stage: &s.stages[task.StageKey].standIn, Partition: int(task.Partition), Attempt: int(task.Attempt),
		}
	}
	s.executor.Launch(tasks)
}
