package wire

import (
	"context"
	"errors"
	"fmt"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// EncodeOutcome writes how a task ended. A result that cannot be sent becomes the task's error.
// Elem is the type of the result's elements.
func (c *Codec) EncodeOutcome(outcome *executor.Outcome, elem *batch.Type) []byte {
	encoded, err := c.Encode(nil, func(e *Encoder) {
		Put(e, outcome.Metrics)
		if e.Bool(outcome.Err != nil) {
			e.taskError(outcome.Err)
			return
		}
		result := &outcome.Result
		e.Int(int(result.Size))
		if e.Bool(result.MapStatus != nil) {
			Put(e, *result.MapStatus)
		} else {
			e.Rows(elem, result.Value.(batch.Slice))
		}
		updates, _ := result.Updates.([]compute.Contribution)
		e.Contributions(updates)
	})
	if err != nil {
		//nolint:errorlint // Only the cause's text is sure to be encodable, so it is not wrapped.
		err = executor.Fatal(fmt.Errorf("the result cannot be sent to the driver: %v", err))
		return c.EncodeOutcome(&executor.Outcome{Err: err, Metrics: outcome.Metrics}, nil)
	}
	return encoded
}

// DecodeOutcome reads how a task of a stage ended. What cannot be read becomes the task's error.
func (c *Codec) DecodeOutcome(
	ctx context.Context, encoded []byte, taskID int64, stage *executor.Stage,
) *executor.Outcome {
	outcome := &executor.Outcome{TaskID: taskID}
	err := c.Decode(ctx, encoded, nil, func(d *Decoder) {
		outcome.Metrics = Get[event.Metrics](d)
		if d.Bool() {
			outcome.Err = d.taskError(stage)
			return
		}
		result := &outcome.Result
		result.Size = int64(d.Int())
		if d.Bool() {
			result.MapStatus = new(Get[executor.MapStatus](d))
		} else {
			result.Value = d.Rows(stage.Plan.(*compute.Stage).Node.Type)
		}
		if updates := d.Contributions(); updates != nil {
			result.Updates = updates
		}
	})
	if err != nil {
		outcome.Result, outcome.Err = executor.Result{},
			executor.Fatal(fmt.Errorf("the driver cannot read a task's result: %w", err))
	}
	return outcome
}

// errorOutline is what the scheduler and the shell need of an error.
// It can always be sent, which the error itself cannot.
type errorOutline struct {
	text        string
	fatal       bool
	notCached   bool
	killed      *executor.KilledError
	fetch       *executor.FetchError // without its source and cause
	fetchedFrom string               // the executor, which is not the stage's if the output has moved
	failure     *kernel.Failure      // without its cause
	causeText   string
	cause       []byte // the failure's, if it could be encoded
}

func (e *Encoder) taskError(err error) {
	o := errorOutline{text: err.Error()}
	_, o.fatal = errors.AsType[*executor.FatalError](err)
	o.notCached = errors.Is(err, plan.ErrNotCached)
	o.killed, _ = errors.AsType[*executor.KilledError](err)
	if fetch, ok := errors.AsType[*executor.FetchError](err); ok {
		o.fetch = &executor.FetchError{ShuffleID: fetch.ShuffleID, MapPartition: fetch.MapPartition}
		if fetch.Source != nil {
			o.fetchedFrom, o.causeText = fetch.Source.ExecutorID, fmt.Sprint(fetch.Cause)
		}
	} else if failure, ok := errors.AsType[*kernel.Failure](err); ok {
		bare := *failure
		bare.Cause, o.failure, o.causeText = nil, &bare, failure.Cause.Error()
		o.cause, _ = e.codec.Encode(nil, func(e *Encoder) { Put(e, failure.Cause) }) // else its text must do
	}
	Put(e, o)
}

func (d *Decoder) taskError(stage *executor.Stage) error {
	o := Get[errorOutline](d)
	var inner error
	switch {
	case o.notCached:
		inner = plan.ErrNotCached
	case o.killed != nil:
		inner = o.killed
	case o.fetch != nil:
		if o.fetchedFrom != "" {
			source := *stage.Inputs[o.fetch.ShuffleID][o.fetch.MapPartition]
			source.ExecutorID = o.fetchedFrom
			o.fetch.Source, o.fetch.Cause = &source, errors.New(o.causeText)
		}
		inner = o.fetch
	case o.failure != nil:
		if d.codec.Decode(d.ctx, o.cause, nil, func(d *Decoder) { o.failure.Cause = Get[error](d) }) != nil {
			o.failure.Cause = errors.New(o.causeText)
		}
		inner = o.failure
	}
	var err error = &remoteError{o.text, inner}
	if o.fatal {
		err = executor.Fatal(err)
	}
	return err
}

// remoteError has the text that the executor saw, so that the driver's scheduler runs no user's method for it.
type remoteError struct {
	text  string
	inner error
}

func (e *remoteError) Error() string { return e.text }

func (e *remoteError) Unwrap() error { return e.inner }
