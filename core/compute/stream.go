package compute

import (
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
)

// stream has the layout of the API's type of that name. MapSeq's function takes one, and runs once for a partition.
// The operators before and after it therefore run inside that call.
type stream struct {
	read  func(yield func(batch.Slice) bool)
	write func(batch.Slice) bool // It reports whether more is wanted.
	limit int                    // The function calls write whenever it has this many elements.
}

type streamer struct {
	*operator
	wasRead bool
	copies  batch.Slice // These wait to be passed on, if the elements are mutable.

	// An error or a failure of another operator waits here, so that the user's function cannot recover from it.
	err     error
	failure *kernel.Failure
}

func (o *operator) mapSeq() error {
	k, err := o.open(o.node.Closures[0])
	if err != nil {
		return err
	}
	s := &streamer{operator: o}
	argument := stream{s.read, s.write, batch.Rows}
	if o.node.Type.Mutable() || o.rule.splits {
		argument.limit = 1 // An iterator may use an element's memory again as soon as it has yielded it.
	}
	k.Each(batch.Of([]stream{argument}))
	if s.failure != nil {
		panic(s.failure)
	}
	if s.err != nil {
		return s.err
	}
	return o.emit(s.copies)
}

var (
	errReadTwice    = errors.New("the function of MapSeq can range over its input only once; MapPartitions gives a slice")
	errStoppedEarly = errors.New("the function of MapSeq wants no more elements")
)

func (s *streamer) read(yield func(batch.Slice) bool) {
	input := argument{typ: s.in(), detach: s.node.Parents[0].Shared}
	inFunction := false
	s.guard(&inFunction, func() error {
		if s.wasRead {
			return executor.Fatal(errReadTwice)
		}
		s.wasRead = true
		err := s.each(func(rows batch.Slice) error {
			rows, err := input.from(s.in().Column(rows))
			if err != nil {
				return err
			}
			inFunction = true
			wantsMore := yield(rows)
			inFunction = false
			if !wantsMore {
				return errStoppedEarly
			}
			return nil
		})
		if errors.Is(err, errStoppedEarly) {
			return nil
		}
		return err
	})
}

func (s *streamer) write(rows batch.Slice) bool {
	typ := s.node.Type
	s.guard(new(false), func() error {
		if !typ.Mutable() {
			return s.emit(rows)
		}
		s.copies = typ.Append(s.copies, typ.Column(rows))
		err := typ.Detach(typ.Column(s.copies).Sub(s.copies.Len-rows.Len, s.copies.Len))
		if err == nil && (s.copies.Len >= batch.Rows || s.rule.splits) {
			err = s.emit(s.copies)
			s.copies.Len = 0
		}
		return err
	})
	return s.err == nil && s.failure == nil
}

// guard runs other operators, unless one has failed, and keeps what they fail with. A panic that starts while
// inFunction is set is the user's function's own, and goes on.
func (s *streamer) guard(inFunction *bool, run func() error) {
	if s.err != nil || s.failure != nil {
		return
	}
	defer func() {
		if *inFunction {
			return
		}
		switch recovered := recover().(type) {
		case nil:
		case *kernel.Failure:
			s.failure = recovered
		default:
			panic(recovered)
		}
	}()
	if err := run(); err != nil && s.err == nil {
		s.err = err
	}
}
