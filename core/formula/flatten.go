package formula

import "github.com/ferro/ferro/core/batch"

// rowsPerTurn is how many rows' slices a FlatMap makes at once. Those beyond its limit are made again by the next call.
const rowsPerTurn = 32

func (s *substitute) FlatMap(in, out batch.Slice, counts []int32, limit int) (grown batch.Slice, used int) {
	run := func() outcome {
		grown, used = s.flatten(s.typ.Column(in), out, counts, limit)
		return done
	}
	if !s.try(in, run) {
		return s.Kernel.FlatMap(in, out, counts, limit)
	}
	return grown, used
}

// flatten does what FlatMap does, for a formula that gives a slice.
func (s *substitute) flatten(rows batch.Column, out batch.Slice, counts []int32, limit int) (_ batch.Slice, used int) {
	element := s.result.Elem()
	for used < rows.Len {
		s.lists = s.result.Resize(s.lists, min(rowsPerTurn, rows.Len-used))
		s.projection.Fill(s.result.Column(s.lists), rows.Sub(used, used+s.lists.Len))
		for _, list := range batch.As[batch.Slice](s.lists) {
			out = element.Append(out, element.Column(list))
			counts[used] = int32(list.Len)
			if used++; out.Len >= limit {
				return out, used
			}
		}
	}
	return out, used
}
