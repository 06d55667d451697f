package compute

import (
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// This file lets an inner join hold a number in place of each string, if its right side is large and has few different
// strings. The held rows then have no pointers. Otherwise the garbage collector would follow every one, again and
// again, and that takes as long as the join.

const (
	// minCodedBytes is the least input whose pointers take the collector much time.
	minCodedBytes = 4 << 20
	// The strings of the first batch must each come this many times on average.
	minRepeats = 8
	// Even if later strings never repeat, holding them all takes less than this many times their size in the shuffle.
	maxCodedGrowth = 16
)

var errHasSeenEnough = errors.New("the first batch has been read")

// coded returns the right side with its strings as numbers, and readies the join for that. It returns the side as it
// is if that would not gain.
func (j *joiner) coded(right joinInput) (source, error) {
	whole := j.sides[0].typ
	if j.kind != plan.Inner || !right.isStored || right.bytes < minCodedBytes || len(j.node.Parents[1].Unread) > 0 ||
		right.bytes > j.env.Memory.Share()/maxCodedGrowth || !whole.Value.HasStrings() {
		return right.rows, nil
	}
	c := newCoder(whole)
	if c == nil {
		return right.rows, nil
	}
	repeats := false
	err := j.uncounted(right.rows, func(rows batch.Slice) error {
		c.encode(rows)
		repeats = rows.Len >= minRepeats*c.strings.Len()
		return errHasSeenEnough
	})
	if !errors.Is(err, errHasSeenEnough) {
		return right.rows, err
	}
	if !repeats {
		return right.rows, nil
	}
	j.coder, j.sides[0].typ, j.sides[0].key = c, c.coded, c.coded.Key
	j.parts = j.newResultParts()
	return func(yield sink) error {
		return right.rows(func(rows batch.Slice) error {
			j.limitMemo(c.memo)
			before := c.strings.Bytes()
			coded := c.encode(rows)
			j.bytes += c.strings.Bytes() - before
			return yield(coded)
		})
	}, nil
}

// addCopies adds to a join's parts what puts one part of a whole value into a field of the result.
func (c *coder) addCopies(parts *resultParts, part kernel.Path, result *batch.Field) {
	for i, leaf := range c.leaves {
		if !part.Contains(leaf) {
			continue
		}
		to := result.Then(result.FieldAt(leaf[len(part):]))
		if field := (kernel.Copy{From: &c.coded.Value.Fields()[i], To: &to}); to.IsString() {
			parts.coded = append(parts.coded, field)
		} else {
			parts.held = append(parts.held, field)
		}
	}
}

// decode puts into the results the strings of some held values. Rows picks those, unless it is nil.
// The coder may be nil if there are no fields.
func (c *coder) decode(fields []kernel.Copy, results, values batch.Column, rows []int32) {
	for _, field := range fields {
		c.codes = sized(c.codes, results.Len)
		if codes := field.From.Column(batch.Of(c.codes)); rows == nil {
			field.From.Move(codes, values.Field(field.From))
		} else {
			field.From.Gather(codes, values.Field(field.From), rows)
		}
		field.To.Gather(results.Field(field.To), c.strings.Keys(), c.codes)
	}
}
