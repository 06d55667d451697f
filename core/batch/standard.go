package batch

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// This file encodes what cannot be written field by field: times, zones, patterns and opaque pointers.

var replacerType = reflect.TypeFor[*strings.Replacer]()

func (w *rowWriter) time(t time.Time) {
	w.number(int(t.Unix()))
	w.number(t.Nanosecond())
	w.location(t.Location())
}

func (r *rowReader) time() time.Time {
	return time.Unix(int64(r.number()), int64(r.number())).In(r.location())
}

// Zones are numbered within a batch. The first use of a number is followed by the zone.
const (
	zoneUTC = iota
	zoneLocal
	zoneFirst
)

const (
	zoneFixed = iota
	zoneNamed
	zoneOpaque
)

func (w *rowWriter) location(zone *time.Location) {
	switch number, known := w.locations[zone]; {
	case zone == time.UTC:
		w.number(zoneUTC)
	case zone == time.Local:
		w.number(zoneLocal)
	case known:
		w.number(number)
	default:
		if w.locations == nil {
			w.locations = map[*time.Location]int{}
		}
		w.number(zoneFirst + len(w.locations))
		w.locations[zone] = zoneFirst + len(w.locations)
		w.newLocation(zone)
	}
}

func (w *rowWriter) newLocation(zone *time.Location) {
	probe := time.Unix(0, 0).In(zone)
	name, offset := probe.Zone()
	if start, end := probe.ZoneBounds(); start.IsZero() && end.IsZero() && name == zone.String() {
		w.number(zoneFixed)
		w.text(name)
		w.number(offset)
	} else if _, err := loadLocation(zone.String()); err == nil {
		w.number(zoneNamed)
		w.text(zone.String())
	} else {
		w.number(zoneOpaque)
		w.opaque(unsafe.Pointer(zone))
	}
}

func (r *rowReader) location() *time.Location {
	switch number := r.number(); {
	case number == zoneUTC:
		return time.UTC
	case number == zoneLocal:
		return time.Local
	case number == zoneFirst+len(r.locations):
		r.locations = append(r.locations, r.newLocation())
		return r.locations[number-zoneFirst]
	case number >= zoneFirst && number < zoneFirst+len(r.locations):
		return r.locations[number-zoneFirst]
	}
	panic(codecFailure{errTruncated})
}

func (r *rowReader) newLocation() *time.Location {
	switch r.number() {
	case zoneFixed:
		return time.FixedZone(strings.Clone(r.text()), r.number())
	case zoneNamed:
		zone, err := loadLocation(r.text())
		if err != nil {
			panic(codecFailure{err})
		}
		return zone
	}
	return (*time.Location)(r.opaque())
}

var loadedZones sync.Map

func loadLocation(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name)
	zone, err := time.LoadLocation(name)
	if err == nil {
		loadedZones.Store(name, zone)
	}
	return zone, err
}

func (w *rowWriter) shared(t *Type, p unsafe.Pointer) {
	if p == nil {
		w.number(markNil)
		return
	}
	w.number(markNew)
	switch t.Reflect {
	case locationType:
		w.location((*time.Location)(p))
	case regexpType:
		w.text((*regexp.Regexp)(p).String())
		longest := reflect.ValueOf((*regexp.Regexp)(p)).Elem().FieldByName("longest")
		if longest.IsValid() && longest.Bool() {
			w.number(1)
		} else {
			w.number(0)
		}
	case sentinelType:
		w.plainSentinel(p)
	case replacerType:
		(*strings.Replacer)(p).Replace("") // it builds its tables on first use, and then never changes
		w.value(For[strings.Replacer](), p)
	default:
		w.opaque(p)
	}
}

func (r *rowReader) shared(t *Type) unsafe.Pointer {
	if r.number() == markNil {
		return nil
	}
	switch t.Reflect {
	case locationType:
		return unsafe.Pointer(r.location())
	case regexpType:
		pattern, err := regexp.Compile(r.text())
		if err != nil {
			panic(codecFailure{err})
		}
		if r.number() == 1 {
			pattern.Longest()
		}
		return unsafe.Pointer(pattern)
	case sentinelType:
		return r.plainSentinel()
	case replacerType:
		replacer := unsafe.Pointer(new(strings.Replacer))
		r.value(For[strings.Replacer](), replacer)
		return replacer
	}
	return r.opaque()
}

// opaques keeps, for the life of the process, the pointers that were encoded as a number.
var opaques = struct {
	sync.Mutex
	process  int
	numbers  map[unsafe.Pointer]int
	pointers []unsafe.Pointer
}{process: rand.Int(), numbers: map[unsafe.Pointer]int{}}

func (w *rowWriter) opaque(p unsafe.Pointer) {
	opaques.Lock()
	defer opaques.Unlock()
	number, known := opaques.numbers[p]
	if !known {
		number = len(opaques.pointers)
		opaques.numbers[p] = number
		opaques.pointers = append(opaques.pointers, p)
	}
	w.number(opaques.process)
	w.number(number)
}

func (r *rowReader) opaque() unsafe.Pointer {
	process, number := r.number(), r.number()
	opaques.Lock()
	defer opaques.Unlock()
	if process != opaques.process || number < 0 || number >= len(opaques.pointers) {
		panic(codecFailure{
			fmt.Errorf("the data holds a value, such as an unsafe.Pointer, a broadcast or an accumulator, " +
				"that only the process that stored it can read"),
		})
	}
	return opaques.pointers[number]
}
