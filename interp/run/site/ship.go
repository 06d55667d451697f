package site

import (
	"context"
	"errors"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/run/tier"
)

// An executor runs each code in the tier that the driver has it in, so that the two agree on what types are.
// When it has interpreted for long enough it asks the driver to compile, as a local task would.

// Sender writes a driver's codes, and numbers them so that executors can ask for their builds.
// The zero value is ready, and it is safe for concurrent use.
type Sender struct {
	mu      sync.Mutex
	numbers map[*Code]int
	codes   []*Code
}

// Encode writes a code that has been loaded.
func (s *Sender) Encode(e *wire.Encoder, c *Code) {
	e.Shared(batch.RefTo(c), func(e *wire.Encoder) {
		e.Int(s.number(c))
		wire.Put(e, c.Description)
	})
	e.Text(c.Entry().unit.Key)
}

func (s *Sender) number(c *Code) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.numbers[c]; !known {
		if s.numbers == nil {
			s.numbers = map[*Code]int{}
		}
		s.numbers[c] = len(s.codes)
		s.codes = append(s.codes, c)
	}
	return s.numbers[c]
}

// Compile builds a code that was sent, and returns the key of its plugin, or nothing if it stays in the interpreter.
func (s *Sender) Compile(ctx context.Context, number int) (key string, err error) {
	s.mu.Lock()
	codes := s.codes
	s.mu.Unlock()
	if number < 0 || number >= len(codes) {
		return "", errors.New("the driver has sent no such function")
	}
	c := codes[number]
	Codes{c}.AwaitBuild(ctx) // the registry warns of a failure
	if best := c.Entry(); best.IsNative() {
		return best.unit.Key, nil
	}
	return "", context.Cause(ctx)
}

// Supplier gets an executor the units that its driver has loaded.
type Supplier interface {
	// Load returns the unit of that key.
	Load(ctx context.Context, key string) (*tier.Unit, error)
	// Compile has the driver call Sender.Compile, and returns what that does.
	Compile(ctx context.Context, number int) (key string, err error)
}

// Receiver reads codes in an executor. It is safe for concurrent use.
type Receiver struct {
	supplier Supplier
	warn     func(error)
	meter    tier.Meter
}

// NewReceiver makes a receiver. Warn is told of plugins that cannot be had.
func NewReceiver(supplier Supplier, warn func(error)) *Receiver {
	return &Receiver{supplier: supplier, warn: warn}
}

// received is a Code in an executor.
type received struct {
	Code
	receiver *Receiver
	number   int

	asked    sync.Once
	answered chan struct{}

	loading   sync.Mutex
	failedKey string // of a plugin that could not be had
}

// Decode reads what Sender.Encode wrote, and loads the code.
func (r *Receiver) Decode(d *wire.Decoder) *Code {
	c := wire.Shared(d, func(d *wire.Decoder) *received {
		c := &received{receiver: r, number: d.Int(), answered: make(chan struct{})}
		c.Description, c.source, c.meter = wire.Get[Description](d), c, &r.meter
		return c
	})
	wire.Fail(c.load(d.Context(), d.Text()))
	return &c.Code
}

// load moves c to the unit of that key, unless it is compiled already. It fails only if c is left with no unit.
func (c *received) load(ctx context.Context, key string) error {
	c.loading.Lock()
	defer c.loading.Unlock()
	current := c.Entry()
	if current != nil && (current.IsNative() || key == current.unit.Key || key == c.failedKey) {
		return nil
	}
	unit, err := c.receiver.supplier.Load(ctx, key)
	switch {
	case err == nil:
		c.install(unit)
	case current == nil || ctx.Err() != nil:
		return err
	default:
		c.failedKey = key
		c.receiver.warn(staysInterpreted(err))
	}
	return nil
}

// Want does nothing, since the driver chooses what to build together.
func (*received) Want() {}

func (c *received) build() <-chan struct{} {
	c.meter.Reset()
	c.asked.Do(func() {
		go func() {
			defer close(c.answered)
			// Other tasks may need the plugin too, so the request outlives this one. An error means that the driver is gone.
			if key, _ := c.receiver.supplier.Compile(context.Background(), c.number); key != "" {
				_ = c.load(context.Background(), key)
			}
		}()
	})
	return c.answered
}
