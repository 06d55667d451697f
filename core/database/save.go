package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/vfs"
)

// Tasks insert into a staging table, and mark each row with a random number for their attempt. The driver then copies
// the rows of the attempts that counted to the real table, in one transaction. So each row lands exactly once, however
// often a task ran, and a save that fails changes nothing.

const saving = "SaveToTable"

// Output is a call of SaveToTable.
type Output struct {
	Source
	Table   string // perhaps after a schema and a dot
	Options []string
	Elem    *batch.Type
}

// OutputOptions lists the keys of a save's options.
func OutputOptions() []string { return []string{"mode"} }

// MayCallMethods reports whether saving may run a method of the element's types, such as MarshalText.
func (out Output) MayCallMethods() bool { return column.Saving.MayCall(out.Elem.Reflect) }

// Job is a save that has begun.
type Job struct {
	Output
	Staging staging
	Columns []string // for each field, the column of the staging table and of the real one
	Prepare []string // what the commit runs before it copies the rows
}

// Part is what one task attempt wrote.
type Part struct{ Attempt, Rows int64 }

// Skip reports whether a save is to be left out. Target names the table, with no password.
type Skip func(operation, target string, mode vfs.Mode, exists bool) bool

// Save is the driver's side of a save.
type Save struct {
	Job
	release func()
}

// Begin starts a save before any task runs. It returns nil if the save is skipped. Otherwise the save must end with
// Commit or Abort.
func (out Output) Begin(ctx context.Context, skip Skip) (*Save, error) {
	owner := vfs.OwnerOf(strings.ToLower(rand.Text()[:12]))
	save := &Save{Job: Job{Output: out}, release: owner.Hold()}
	started, err := save.begin(ctx, owner, skip)
	if err != nil || !started {
		save.release()
		return nil, out.explain(ctx, saving, err)
	}
	return save, nil
}

func (out Output) mode() (string, error) {
	options, err := parseOptions(out.Options, OutputOptions())
	mode := strings.Replace(strings.ToLower(cmp.Or(options["mode"], "error")), "errorifexists", "error", 1)
	if err == nil && !slices.Contains([]string{"error", "overwrite", "append", "ignore"}, mode) {
		err = fmt.Errorf("mode is %q; want error, overwrite, append or ignore", mode)
	}
	return mode, err
}

// names takes the table's name apart. The schema may be empty.
func (out Output) names() (schema, table string) {
	if schema, table, qualified := strings.Cut(out.Table, "."); qualified {
		return schema, table
	}
	return "", out.Table
}

func (out Output) target() string { return out.dialect().qualify(out.names()) }

func (s *Save) begin(ctx context.Context, owner vfs.Owner, skip Skip) (started bool, _ error) {
	mode, modeErr := s.mode()
	fields, fieldsErr := fieldsOf(column.Saving, s.Elem.Reflect)
	if err := errors.Join(s.checkDriver(), modeErr, fieldsErr); err != nil {
		return false, err
	}
	if s.dialect().types == nil {
		return false, fmt.Errorf("ferro can save to PostgreSQL and SQLite, and %q is a driver for neither; "+
			"insert the rows in ForeachPartition", s.Driver)
	}
	conn, err := s.connect(ctx)
	if err != nil {
		return false, err
	}
	defer conn.close()
	schema, table := s.names()
	tables, err := conn.tables(ctx, s.dialect(), schema)
	if err != nil {
		return false, err
	}
	exists := slices.ContainsFunc(tables, func(name string) bool {
		return name == table || s.dialect().isFile && strings.EqualFold(name, table)
	})
	like := map[string]vfs.Mode{"error": vfs.Refuse, "overwrite": vfs.ReplaceFile, "append": vfs.Append}[mode]
	switch {
	case exists && mode == "ignore", skip(saving, fmt.Sprintf("the table %s of %s", s.Table, s.hide(s.DSN)), like, exists):
		return false, nil
	case exists && mode == "error":
		return false, fmt.Errorf(`the table %s already exists; give "mode=overwrite" or "mode=append", or another name`,
			s.Table)
	}
	definition, err := s.plan(ctx, conn, fields, mode, exists)
	if err != nil {
		return false, err
	}
	s.Staging, err = createStaging(ctx, conn, s.dialect(), schema, owner, definition, tables)
	return true, err
}

// plan fills in Columns and Prepare, and returns what follows the name in the statement that creates the staging table.
// A table that has the element's columns is kept, with its types, indexes and grants.
func (s *Save) plan(ctx context.Context, conn *connection, fields []field, mode string, exists bool) (string, error) {
	d := s.dialect()
	if exists {
		present, err := conn.columnsOf(ctx, s.target())
		if err != nil {
			return "", err
		}
		s.Columns, err = matchColumns(fields, present)
		if err != nil && mode == "append" {
			return "", fmt.Errorf("cannot append to %s: %w", s.Table, err)
		}
		if err == nil {
			if mode == "overwrite" && !d.isFile { // or two overwrites would miss each other's rows, and both stay
				s.Prepare = []string{"lock table " + s.target() + " in share row exclusive mode"}
			}
			if mode == "overwrite" {
				s.Prepare = append(s.Prepare, "delete from "+s.target())
			}
			// The literal makes the column a 64-bit integer.
			return fmt.Sprintf("as select %s, 9223372036854775807 as %s from %s where 1 = 0",
				d.quoteAll(s.Columns), attemptColumn, s.target()), nil
		}
		s.Prepare = []string{"drop table " + s.target()}
	}
	s.Columns = namesOf(fields)
	definitions := make([]string, len(fields))
	for i, f := range fields {
		definitions[i] = d.quote(f.Name) + " " + d.types[f.kind]
	}
	create, columns := "create table ", strings.Join(definitions, ", ")
	if mode == "append" { // another append may create it first
		create += "if not exists "
	}
	s.Prepare = append(s.Prepare, fmt.Sprintf("%s%s (%s)", create, s.target(), columns))
	return fmt.Sprintf("(%s, %s bigint)", columns, attemptColumn), nil
}

// matchColumns returns the column of each field. Columns with no field are left to their defaults.
func matchColumns(fields []field, present []string) ([]string, error) {
	columns := make([]string, len(fields))
	for i, f := range fields {
		at, err := column.Find(present, f.Name)
		if err != nil {
			return nil, err
		}
		if at < 0 {
			return nil, fmt.Errorf(`it has no column for %s, only %s; tag the field db:"column", or db:"-" to leave it out`,
				f.Name, strings.Join(present, ", "))
		}
		columns[i] = present[at]
	}
	return columns, nil
}

// Commit copies the rows of the parts, which are one attempt's for each partition, and ends the save.
func (s *Save) Commit(ctx context.Context, parts []Part) error {
	err := s.commit(ctx, parts)
	_ = s.Abort(ctx) // the next save drops a staging table that stays
	return s.explain(ctx, saving, err)
}

func (s *Save) commit(ctx context.Context, parts []Part) error {
	conn, err := s.connectToStaging(ctx)
	if err != nil {
		return err
	}
	defer conn.close()
	attempts := []string{"-1"} // no attempt has this number, and the list may not be empty
	for _, part := range parts {
		if part.Rows > 0 {
			attempts = append(attempts, strconv.FormatInt(part.Attempt, 10))
		}
	}
	copyRows := fmt.Sprintf("insert into %s (%s) select %[2]s from %s where %s in (%s)",
		s.target(), s.dialect().quoteAll(s.Columns), s.Staging.Table, attemptColumn, strings.Join(attempts, ", "))
	// The statements heed ctx, and the commit itself does not, so that its outcome is known.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after Commit
	if err := run(ctx, tx, append(slices.Clip(s.Prepare), copyRows)...); err != nil {
		return err
	}
	return tx.Commit()
}

// Abort drops the staging table, even if ctx has ended.
func (s *Save) Abort(ctx context.Context) error {
	defer s.release()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
	defer cancel()
	return s.explain(ctx, saving, s.Staging.drop(ctx, s.Source))
}
