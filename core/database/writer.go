package database

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
)

// Writer inserts one attempt's rows into the staging table, many to a statement. It is for one goroutine.
type Writer struct {
	ctx     context.Context
	job     Job
	dialect dialect
	fields  []field
	part    Part

	conn   *connection // nil until there is something to insert
	full   *sql.Stmt   // inserts as many rows as a statement can
	values []any
	bytes  int // of text in those
}

// Create starts an attempt at a partition. It must be closed.
func (job Job) Create(ctx context.Context) (*Writer, error) {
	fields, err := fieldsOf(column.Saving, job.Elem.Reflect)
	return &Writer{ctx: ctx, job: job, dialect: job.dialect(), fields: fields, part: Part{Attempt: rand.Int64()}}, err
}

// Write adds a batch, and keeps no hold on it.
func (w *Writer) Write(elements batch.Slice) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *column.FormatError:
			err = failure
		default:
			panic(failure)
		}
		err = w.job.explain(w.ctx, saving, err)
	}()
	for i := range uintptr(elements.Len) {
		if err := w.add(unsafe.Add(elements.Data, i*w.job.Elem.Size)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) add(element unsafe.Pointer) error {
	for i := range w.fields {
		value, err := w.fields[i].load(element, &w.dialect)
		if err != nil {
			return fmt.Errorf("column %s: a value %w", w.fields[i].Name, err)
		}
		w.values = append(w.values, value)
		w.bytes += sizeOf(value)
	}
	w.part.Rows++
	if w.isFull() || w.bytes > 4*maxBatchBytes {
		return w.flush()
	}
	return nil
}

func (w *Writer) isFull() bool { return len(w.values)+len(w.fields) > w.dialect.maxParameters }

func (w *Writer) flush() (err error) {
	if len(w.values) == 0 {
		return nil
	}
	if w.conn == nil {
		w.conn, err = w.job.connectToStaging(w.ctx)
		if err != nil {
			return err
		}
	}
	if w.isFull() && w.full == nil {
		w.full, err = w.conn.PrepareContext(w.ctx, w.statement())
		if err != nil {
			return err
		}
	}
	if w.isFull() {
		_, err = w.full.ExecContext(w.ctx, w.values...)
	} else {
		_, err = w.conn.ExecContext(w.ctx, w.statement(), w.values...)
	}
	w.values, w.bytes = w.values[:0], 0
	return err
}

// statement inserts the values that are waiting.
func (w *Writer) statement() string {
	var text strings.Builder
	fmt.Fprintf(&text, "insert into %s (%s, %s) values ",
		w.job.Staging.Table, attemptColumn, w.dialect.quoteAll(w.job.Columns))
	for first := 0; first < len(w.values); first += len(w.fields) {
		if first > 0 {
			text.WriteString(", ")
		}
		fmt.Fprintf(&text, "(%d", w.part.Attempt)
		for i := range w.fields {
			text.WriteString(", " + w.dialect.placeholder(first+i+1))
		}
		text.WriteString(")")
	}
	return text.String()
}

// Finish inserts the last rows. They count only if the driver commits the save with this part.
func (w *Writer) Finish() (Part, error) { return w.part, w.job.explain(w.ctx, saving, w.flush()) }

// Close ends the attempt's connection.
func (w *Writer) Close() {
	if w.full != nil {
		w.full.Close()
	}
	if w.conn != nil {
		w.conn.close()
	}
}
