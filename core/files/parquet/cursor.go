package parquet

import (
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go"
)

// cursor steps through the values of one column in one row group.
type cursor struct {
	column int
	pages  pq.Pages
	page   pq.Page
	values pq.ValueReader
	buffer []pq.Value
	next   int
	err    *error // the reader's
}

var errShortColumn = errors.New("a column has fewer values than the file has rows")

func (c *cursor) open(group pq.RowGroup) {
	c.close()
	c.pages = group.ColumnChunks()[c.column].Pages()
}

func (c *cursor) close() {
	c.release()
	if c.pages != nil {
		c.pages.Close()
	}
	c.pages, c.buffer, c.next = nil, c.buffer[:0], 0
}

func (c *cursor) release() {
	if c.page != nil {
		pq.Release(c.page)
	}
	c.page, c.values = nil, nil
}

// more reports whether there is a value left.
func (c *cursor) more() bool { return c.next < len(c.buffer) || c.refill() }

// peek returns the next value, whose bytes last until the cursor is used after it has been passed.
func (c *cursor) peek() *pq.Value {
	if c.next < len(c.buffer) {
		return &c.buffer[c.next]
	}
	return c.peekFurther()
}

func (c *cursor) peekFurther() *pq.Value {
	if c.refill() {
		return &c.buffer[0]
	}
	c.fail(errShortColumn)
	return new(pq.Value)
}

func (c *cursor) take() *pq.Value {
	value := c.peek()
	c.next++
	return value
}

func (c *cursor) refill() bool {
	if c.buffer == nil {
		c.buffer = make([]pq.Value, 256)
	}
	c.buffer, c.next = c.buffer[:0], 0
	for len(c.buffer) == 0 && *c.err == nil {
		if c.values == nil {
			c.release()
			page, err := c.pages.ReadPage()
			if err != nil {
				c.fail(err)
				return false
			}
			c.page, c.values = page, page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:cap(c.buffer)])
		if c.buffer = c.buffer[:n]; err != nil || n == 0 {
			c.values = nil
			c.fail(err)
		}
	}
	return len(c.buffer) > 0
}

func (c *cursor) fail(err error) {
	if *c.err == nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		*c.err = err
	}
}
