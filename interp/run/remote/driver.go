package remote

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/interp/run/site"
	"github.com/ferro/ferro/interp/run/tier"
)

type driver struct {
	common
	sites site.Sender
}

var driverUnits = sync.OnceValue(watchUnits)

// NewDriver returns a driver's wire.Code.
func NewDriver() wire.Code {
	d := &driver{}
	d.common = common{driverUnits(), d.loaded}
	return d
}

func (d *driver) loaded(_ context.Context, key string) (*tier.Origin, error) {
	if origin := d.get(key); origin != nil {
		return origin, nil
	}
	return nil, errors.New("the driver has not loaded that code")
}

func (*driver) EncodeLibraries(e *wire.Encoder) {
	var keys []string
	for _, library := range tier.Libraries() {
		keys = append(keys, library.Key)
	}
	e.Text(strings.Join(keys, " "))
}

func (*driver) DecodeLibraries(*wire.Decoder) {
	wire.Fail(errors.New("a stage cannot come from an executor"))
}

func (d *driver) EncodeClosure(e *wire.Encoder, c kernel.Closure) { closure.Encode(e, &d.sites, c) }

func (*driver) DecodeClosure(*wire.Decoder) kernel.Closure {
	wire.Fail(errors.New("a function cannot come from an executor"))
	return nil
}

func (d *driver) Answer(ctx context.Context, encoded []byte) ([]byte, error) {
	var q question
	if err := json.Unmarshal(encoded, &q); err != nil {
		return nil, err
	}
	if q.Compile != nil {
		key, err := d.sites.Compile(ctx, *q.Compile)
		return []byte(key), err
	}
	origin, err := d.loaded(ctx, q.Describe+q.Plugin)
	switch {
	case err != nil:
		return nil, err
	case q.Plugin != "":
		return origin.Plugin, nil
	}
	return json.Marshal(describe(origin))
}

func describe(origin *tier.Origin) description {
	d := description{Text: origin.Text}
	if origin.Plugin != nil {
		d.HostID = plugin.HostID()
	}
	for _, library := range tier.Libraries() {
		if library.Key == origin.Key {
			d.IsLibrary, d.Exports = true, library.Exports
			break
		}
		d.Libraries = append(d.Libraries, library.Key)
	}
	return d
}
