package wire

import (
	"crypto/sha256"
	"reflect"
	"runtime"
	"slices"
	"unsafe"
	"weak"

	"github.com/ferro/ferro/core/batch"
)

// A large captured variable is shared like a broadcast. Every action makes a new copy of it, so it is identified by a
// hash of its content and not by its address.

// recentBytes is how many bytes of earlier closures' variables the executors keep, in case they are used again.
const recentBytes = 64 << 20

// Variable is one that a closure has captured.
type Variable struct {
	Type    reflect.Type
	Address unsafe.Pointer
	// Wholes has at least those that the variable reaches.
	Wholes batch.Wholes
	// Overlaps is set if it has memory in common with another variable, of this closure or of another.
	Overlaps bool
}

// content identifies a large variable, and owns its shared value.
type content struct {
	t      reflect.Type
	digest [sha256.Size]byte
	size   int
	twin   int // It tells apart equal variables of one closure, which may write to either.
}

// Variables writes all the variables of a closure. Decoder.Captured reads each.
func (e *Encoder) Variables(variables []Variable) {
	large := e.encodeLarge(variables)
	owners := e.codec.shared.identify(variables, large)
	for i, v := range variables {
		if e.Bool(large[i] != nil) {
			e.Shared(batch.RefTo(owners[i]), func(e *Encoder) {
				e.out = large[i]
				runtime.KeepAlive(owners[i])
			})
		} else {
			e.Variable(v)
		}
	}
}

// Captured reads the next of a closure's variables. Nothing may write to it.
func (d *Decoder) Captured(t reflect.Type) Variable {
	if d.Bool() {
		return Shared(d, func(d *Decoder) Variable { return d.Variable(t) })
	}
	return d.Variable(t)
}

// Variable writes one variable, and all that it reaches.
func (e *Encoder) Variable(v Variable) {
	w := &valueWriter{Encoder: e, wholes: v.Wholes}
	w.pointer(reflect.PointerTo(v.Type), unsafe.Pointer(&v.Address))
	w.descent.Finish()
}

// Variable reads what Encoder.Variable wrote. Its Wholes leave out those that earlier variables have reached.
func (d *Decoder) Variable(t reflect.Type) Variable {
	r := &valueReader{Decoder: d}
	address := r.pointer(reflect.PointerTo(t))
	r.descent.Finish()
	return Variable{Type: t, Address: address, Wholes: r.newWholes}
}

// encodeLarge returns a message for each variable that is large, holds only data, and has no memory in common with
// another.
func (e *Encoder) encodeLarge(variables []Variable) [][]byte {
	large := make([][]byte, len(variables))
	for i, v := range variables {
		if v.Overlaps {
			continue
		}
		trial := &Encoder{codec: e.codec, trial: true}
		trial.Variable(v)
		if len(trial.out) >= sharedFrom && !trial.metOpaque {
			large[i] = trial.out
		}
	}
	return large
}

// identify returns the owner of each large variable, which is that of an earlier closure's if they are equal.
func (t *sharedTable) identify(variables []Variable, large [][]byte) []*content {
	owners := make([]*content, len(large))
	for i, encoded := range large {
		if encoded == nil {
			continue
		}
		c := &content{t: variables[i].Type, digest: sha256.Sum256(encoded), size: len(encoded)}
		for slices.ContainsFunc(owners, c.equals) {
			c.twin++
		}
		owners[i] = c
	}
	for _, key := range t.markRecent(owners) {
		t.release(key)
	}
	return owners
}

func (c *content) equals(other *content) bool { return other != nil && *c == *other }

// markRecent replaces each owner by an equal one from an earlier closure, if there is one, and moves them to the front
// of the recent list. It returns the keys of the variables that are evicted from that list. A running stage may still
// fetch one of those, which is then released again when its owner is garbage.
func (t *sharedTable) markRecent(owners []*content) (stale []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	older, latest := t.recent, []*content(nil)
	for i, c := range owners {
		if c == nil {
			continue
		}
		if at := slices.IndexFunc(older, c.equals); at >= 0 {
			owners[i] = older[at]
			older = slices.Delete(older, at, at+1)
		}
		latest = append(latest, owners[i])
	}
	if latest == nil {
		return nil
	}
	room := recentBytes
	for _, c := range older {
		room -= c.size
		if room >= 0 {
			latest = append(latest, c)
		} else if key := t.keys[weak.Make((*byte)(unsafe.Pointer(c)))]; key != "" {
			stale = append(stale, key)
		}
	}
	t.recent = latest
	return stale
}
