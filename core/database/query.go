package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
)

const reading = "SQLQuery"

// maxBatchBytes ends a batch of large rows early.
const maxBatchBytes = 1 << 20

// maxPartitions keeps a mistyped number from flooding a database with queries.
const maxPartitions = 10_000

// Query is a call of SQLQuery.
type Query struct {
	Source
	Text    string
	Options []string
	Elem    *batch.Type
}

// QueryOptions lists the keys of a query's options.
func QueryOptions() []string {
	return []string{"partitionColumn", "numPartitions", "lowerBound", "upperBound"}
}

// Check reports a missing driver, a wrong option or a wrong element type. It does no I/O.
func (q Query) Check() error {
	_, optionsErr := q.partitioning(1)
	_, fieldsErr := fieldsOf(column.Reading, q.Elem.Reflect)
	return q.explain(context.Background(), reading, errors.Join(q.checkDriver(), optionsErr, fieldsErr))
}

// MayCallMethods reports whether reading may run a method of the element's types, such as UnmarshalText.
func (q Query) MayCallMethods() bool { return column.Reading.MayCall(q.Elem.Reflect) }

// partitioning is what the options ask for.
type partitioning struct {
	column       string
	count        int
	lower, upper any // nil unless given
}

func (q Query) partitioning(parallelism int) (p partitioning, err error) {
	options, err := parseOptions(q.Options, QueryOptions())
	if err != nil {
		return p, err
	}
	p.column, p.count = options["partitionColumn"], parallelism
	if p.column == "" && len(options) > 0 {
		return p, errors.New(`to read in parallel, give "partitionColumn=" and a column of numbers, dates or times`)
	}
	if text, given := options["numPartitions"]; given {
		p.count, err = strconv.Atoi(text)
		if err != nil || p.count < 1 || p.count > maxPartitions {
			return p, fmt.Errorf("numPartitions is %q; want a number from 1 to %d", text, maxPartitions)
		}
	}
	lower, hasLower := options["lowerBound"]
	upper, hasUpper := options["upperBound"]
	if hasLower != hasUpper {
		return p, errors.New("give both lowerBound and upperBound, or neither")
	}
	if hasLower {
		p.lower, p.upper = lower, upper
	}
	return p, nil
}

// subquery is the query as something to select from. It may end in a semicolon or a comment.
func (q Query) subquery() string {
	return "(" + strings.TrimRight(q.Text, "; \t\r\n") + "\n) ferro_query"
}

// Plan cuts the query into ranges, by default as many as parallelism. Without a partitionColumn it does no I/O.
func (q Query) Plan(ctx context.Context, parallelism int) (Ranges, error) {
	ranges, err := q.plan(ctx, parallelism)
	return ranges, q.explain(ctx, reading, err)
}

func (q Query) plan(ctx context.Context, parallelism int) (Ranges, error) {
	p, err := q.partitioning(parallelism)
	if err != nil || p.column == "" {
		return Ranges{}, err
	}
	conn, err := q.connect(ctx)
	if err != nil {
		return Ranges{}, err
	}
	defer conn.close()
	names, err := conn.columnsOf(ctx, q.subquery())
	if err != nil {
		return Ranges{}, err
	}
	i, err := column.Find(names, p.column)
	if err != nil || i < 0 {
		return Ranges{}, fmt.Errorf("partitionColumn: %q is not one of the columns %s", p.column, strings.Join(names, ", "))
	}
	if p.lower == nil {
		bounds := fmt.Sprintf("select min(%s), max(%[1]s) from %s", q.dialect().quote(names[i]), q.subquery())
		if err := conn.QueryRowContext(ctx, bounds).Scan(&p.lower, &p.upper); err != nil || p.lower == nil {
			return Ranges{}, err // with no error, every key is null
		}
	}
	ranges, err := cutEvenly(names[i], p.lower, p.upper, p.count)
	if err != nil {
		return Ranges{}, err
	}
	return ranges, q.checkOrder(ctx, conn, ranges)
}

// checkOrder refuses numbers that are stored as text. The database may compare the cuts with them as text, in which
// 10 comes before 9, and the ranges would then overlap.
func (q Query) checkOrder(ctx context.Context, conn *connection, ranges Ranges) error {
	if len(ranges.Integers)+len(ranges.Floats) == 0 {
		return nil
	}
	name := q.dialect().quote(ranges.Column)
	rows, err := conn.QueryContext(ctx, fmt.Sprintf("select %s from %s where 1 = 0", name, q.subquery()))
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	if declared := strings.ToUpper(types[0].DatabaseTypeName()); strings.Contains(declared, "CHAR") ||
		strings.Contains(declared, "TEXT") {
		return fmt.Errorf("partitionColumn: %s is of type %s; cast it to a number in the query", ranges.Column, declared)
	}
	return rows.Err()
}

// Reader streams one range of a query. It is for one goroutine.
type Reader struct {
	ctx    context.Context
	query  Query
	conn   *connection
	rows   *sql.Rows
	cancel context.CancelFunc // of the rows
	buffer batch.Slice

	values   []any // of the current row
	pointers []any // to those
	fields   []field
	columns  []int // for each of those, the index of its value
}

// Open runs the query for one partition. The reader must be closed.
func (q Query) Open(ctx context.Context, ranges Ranges, partition int) (*Reader, error) {
	conn, err := q.connect(ctx)
	if err != nil {
		return nil, q.explain(ctx, reading, err)
	}
	r, statement := &Reader{ctx: ctx, query: q, conn: conn}, q.Text
	condition, arguments := ranges.condition(q.dialect(), partition)
	if condition != "" {
		statement = "select * from " + q.subquery() + " where " + condition
	}
	var whileOpen context.Context
	whileOpen, r.cancel = context.WithCancel(ctx)
	r.rows, err = conn.QueryContext(whileOpen, statement, arguments...)
	if err == nil {
		err = r.match()
	}
	if err != nil {
		r.Close()
		return nil, q.explain(ctx, reading, err)
	}
	room := min(batch.Rows, maxBatchBytes/max(int(q.Elem.Size), 1)+1)
	r.buffer = q.Elem.Make(room)
	return r, nil
}

// match gives each field its column. An element that is a single value takes the only column, whatever its name.
func (r *Reader) match() error {
	fields, err := fieldsOf(column.Reading, r.query.Elem.Reflect)
	if err != nil {
		return err
	}
	names, err := r.rows.Columns()
	if err != nil {
		return err
	}
	r.values = make([]any, len(names))
	for i := range r.values {
		r.pointers = append(r.pointers, &r.values[i])
	}
	for _, f := range fields {
		if f.Type == r.query.Elem.Reflect && len(names) == 1 {
			f.Name = names[0]
		}
		switch at, err := column.Find(names, f.Name); {
		case err != nil:
			return err
		case at >= 0:
			r.fields, r.columns = append(r.fields, f), append(r.columns, at)
		case !f.Optional:
			return fmt.Errorf(`no column for %s; the query has %q; name the field as its column, or tag it db:"column"`,
				f.Name, names)
		}
	}
	return nil
}

// Next returns the next batch, which is never empty, or io.EOF. The next call overwrites it, but not what it points to.
func (r *Reader) Next() (batch.Slice, error) {
	elem, n := r.query.Elem.Reflect, 0
	column.Clear(elem, r.buffer.Data, r.buffer.Len)
	for bytes := 0; n < r.buffer.Len && bytes < maxBatchBytes && r.rows.Next(); n++ {
		size, err := r.scan(unsafe.Add(r.buffer.Data, uintptr(n)*elem.Size()))
		if err != nil {
			return batch.Slice{}, r.query.explain(r.ctx, reading, err)
		}
		bytes += size
	}
	if err := r.rows.Err(); err != nil {
		return batch.Slice{}, r.query.explain(r.ctx, reading, err)
	}
	if n == 0 {
		return batch.Slice{}, io.EOF
	}
	return batch.Slice{Data: r.buffer.Data, Len: n, Cap: r.buffer.Cap}, nil
}

// scan stores the current row in a zero element, and returns how many bytes of text it has.
func (r *Reader) scan(element unsafe.Pointer) (bytes int, _ error) {
	if err := r.rows.Scan(r.pointers...); err != nil {
		return 0, err
	}
	for i := range r.fields {
		value := r.values[r.columns[i]]
		bytes += sizeOf(value)
		if err := r.fields[i].store(element, value); err != nil {
			return 0, fmt.Errorf("column %s: the value %w", r.fields[i].Name, err)
		}
	}
	return bytes, nil
}

// Close ends the query. It cancels it first, or a driver would read the rows that a Take has left.
func (r *Reader) Close() {
	r.cancel()
	if r.rows != nil {
		r.rows.Close()
	}
	r.conn.close()
}
