package aggregate

import (
	"math"
	"reflect"

	"github.com/ferro/ferro/core/batch"
)

// jointMoments summarises pairs of numbers, as Moments does single ones.
type jointMoments struct {
	X, Y     Moments
	Products float64 // the sum of the products of a pair's deviations from the means
}

func (m *jointMoments) add(x, y float64) {
	deltaX := x - m.X.Mean
	m.X.Add(x)
	m.Y.Add(y)
	m.Products += float64(deltaX * (y - m.Y.Mean))
}

func (m *jointMoments) merge(other jointMoments) {
	m.Products += other.Products
	if m.X.Count > 0 && other.X.Count > 0 {
		weight := float64(m.X.Count) * float64(other.X.Count) / float64(m.X.Count+other.X.Count)
		m.Products += float64((other.X.Mean - m.X.Mean) * (other.Y.Mean - m.Y.Mean) * weight)
	}
	m.X.Merge(other.X)
	m.Y.Merge(other.Y)
}

// correlation is Pearson's. It is NaN if either number never varies. Rounding could take it just past 1.
func (m *jointMoments) correlation() float64 {
	return max(-1, min(1, m.Products/(math.Sqrt(m.X.Squares)*math.Sqrt(m.Y.Squares))))
}

type correlator struct{ xs, ys floatReader }

func (*correlator) state() reflect.Type { return reflect.TypeFor[jointMoments]() }

func (c *correlator) add(states batch.Column, slots []int32, x, y batch.Column) error {
	ys := c.ys.read(y)
	for i, value := range c.xs.read(x) {
		at[jointMoments](states, slots[i]).add(value, ys[i])
	}
	return nil
}

func (*correlator) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		at[jointMoments](states, slot).merge(*at[jointMoments](others, i))
	}
	return nil
}
