package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/interp/run/host"
	"github.com/ferro/ferro/interp/run/site"
	"github.com/ferro/ferro/interp/run/tier"
)

type executor struct {
	common
	host                  wire.Host
	sites                 *site.Receiver
	interpreter, compiler *tier.Loader

	loads sync.Map // by key, a func() (*tier.Unit, error)
}

// NewExecutor returns an executor's wire.Code.
func NewExecutor(h wire.Host) wire.Code {
	x := &executor{host: h}
	x.common = common{watchUnits(), x.origin}
	x.sites = site.NewReceiver(x, x.warn)
	links := (&host.Host{Sources: &source.Set{}, FilePath: h.FilePath}).Links()
	x.interpreter = &tier.Loader{Mode: tier.Interpreted, Links: links}
	x.compiler = &tier.Loader{Mode: tier.Auto, Links: links, Compiler: plugin.New(plugin.Options{
		GoPath: conf.GoPath.Get(h.Conf), CacheDir: conf.CacheDir.Get(h.Conf), CacheSize: conf.CacheSize.Get(h.Conf),
		Announce: func(text string) { h.Log.Warnf("%s", text) },
	})}
	return x
}

func (x *executor) warn(err error) { x.host.Log.Warnf("%s", abi.Unmark(err.Error())) }

func (*executor) EncodeClosure(*wire.Encoder, kernel.Closure) {
	wire.Fail(errors.New("a function cannot leave an executor"))
}

func (x *executor) DecodeClosure(d *wire.Decoder) kernel.Closure { return closure.Decode(d, x.sites) }

func (*executor) EncodeLibraries(*wire.Encoder) {
	wire.Fail(errors.New("a stage cannot leave an executor"))
}

func (x *executor) DecodeLibraries(d *wire.Decoder) {
	wire.Fail(x.loadLibraries(d.Context(), strings.Fields(d.Text())))
}

func (x *executor) loadLibraries(ctx context.Context, keys []string) error {
	for _, key := range keys {
		if _, err := x.Load(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (*executor) Answer(context.Context, []byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// Compile implements site.Supplier.
func (x *executor) Compile(ctx context.Context, number int) (string, error) {
	key, err := x.host.Ask(ctx, question{Compile: &number}.bytes())
	return string(key), err
}

// Load implements site.Supplier. Other tasks may be waiting for the same unit, so it does not stop with ctx.
func (x *executor) Load(ctx context.Context, key string) (*tier.Unit, error) {
	load, _ := x.loads.LoadOrStore(strings.Clone(key), sync.OnceValues(func() (*tier.Unit, error) {
		return x.fetch(context.WithoutCancel(ctx), key)
	}))
	return load.(func() (*tier.Unit, error))()
}

func (x *executor) origin(ctx context.Context, key string) (*tier.Origin, error) {
	unit, err := x.Load(ctx, key)
	if err != nil {
		return nil, err
	}
	if unit.Key != key {
		return nil, fmt.Errorf("a type of this job exists only in compiled code, and %w", errNoPlugins)
	}
	return x.get(key), nil
}

var errNoPlugins = errors.New("this worker can neither load the driver's plugins nor build its own: " +
	"run the same ferro binary on both, install Go on the worker, or set ferro.tier=interpreted")

func (x *executor) fetch(ctx context.Context, key string) (*tier.Unit, error) {
	answer, err := x.host.Ask(ctx, question{Describe: key}.bytes())
	if err != nil {
		return nil, err
	}
	var d description
	if err := json.Unmarshal(answer, &d); err != nil {
		return nil, err
	}
	if err := x.loadLibraries(ctx, d.Libraries); err != nil {
		return nil, err
	}
	switch {
	case d.HostID == "":
		return x.interpreter.Interpret(d.Text)
	case d.IsLibrary:
		return x.fetchLibrary(ctx, key, d)
	}
	return x.fetchPlugin(ctx, key, d)
}

// misfit says why this process cannot load the driver's plugins, or is nil.
func (d description) misfit() error {
	if d.HostID == plugin.HostID() {
		return nil
	}
	return fmt.Errorf("the driver is built with %s, and the worker with %s", d.HostID, plugin.HostID())
}

// fetchLibrary loads a library from the driver. Unlike fetchPlugin it cannot fall back on building its own, because
// only the driver has the sources of imported packages.
func (x *executor) fetchLibrary(ctx context.Context, key string, d description) (*tier.Unit, error) {
	if err := d.misfit(); err != nil {
		return nil, fmt.Errorf("imported packages need the same ferro binary on the driver and the workers: %w", err)
	}
	unit, err := tier.OpenLibrary(d.Exports, func() (*tier.Unit, error) { return x.download(ctx, key, d.Text) })
	if err != nil {
		return nil, fmt.Errorf("the executor cannot load the imported packages: %w", err)
	}
	return unit, nil
}

func (x *executor) fetchPlugin(ctx context.Context, key string, d description) (unit *tier.Unit, err error) {
	text, unfit := d.Text, d.misfit()
	if unfit == nil {
		unit, unfit = x.download(ctx, key, text)
		if unfit == nil {
			return unit, nil
		}
	}
	if _, missing := x.compiler.Compiles(); missing == nil {
		return x.compiler.Compile(ctx, text)
	}
	err = fmt.Errorf("%w (%w)", errNoPlugins, unfit)
	if !tier.MayInterpretInstead(conf.Tier.Get(x.host.Conf), text) {
		return nil, fmt.Errorf("a function needs the Go compiler, and %w", err)
	}
	x.warn(fmt.Errorf("tasks stay in the interpreter, which is much slower: %w", err))
	return x.interpreter.Interpret(text)
}

func (x *executor) download(ctx context.Context, key, text string) (*tier.Unit, error) {
	content, err := x.host.Ask(ctx, question{Plugin: key}.bytes())
	if err != nil {
		return nil, err
	}
	return x.compiler.OpenImage(content, text, x.host.Scratch)
}
