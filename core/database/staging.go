package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/vfs"
)

const (
	// stagingPrefix and a vfs.Owner name a staging table, so that a later save can drop one whose driver was killed.
	stagingPrefix = "ferro_staging_"
	attemptColumn = "ferro_attempt"
	dropTimeout   = time.Minute
)

// staging is where tasks put their rows.
type staging struct {
	Table string // quoted
	// File is a database of its own beside SQLite's. A task could not write to the main one while it, or another task,
	// reads from it.
	File string
}

// tables lists the tables of a schema.
func (c *connection) tables(ctx context.Context, d dialect, schema string) (names []string, err error) {
	rows, err := c.QueryContext(ctx, d.tables, schema)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, rows.Err()
}

func isAbandoned(name, prefix string) bool {
	owner, isStaging := strings.CutPrefix(name, prefix)
	return isStaging && vfs.Owner(owner).Ended()
}

// createStaging also drops what killed drivers of this machine have left among the schema's tables.
func createStaging(
	ctx context.Context, conn *connection, d dialect, schema string, owner vfs.Owner, definition string, tables []string,
) (s staging, err error) {
	s.Table = d.qualify(schema, stagingPrefix+string(owner))
	for _, table := range tables {
		if isAbandoned(table, stagingPrefix) {
			_ = conn.run(ctx, "drop table "+d.qualify(schema, table)) // it may be another user's
		}
	}
	if d.isFile {
		s.Table = "ferro_staging.staged"
		s.File, err = createStagingFile(ctx, conn, owner)
		if err != nil {
			return s, err
		}
		err = s.attach(ctx, conn)
	}
	if err == nil {
		err = conn.run(ctx, "create table "+s.Table+" "+definition)
	}
	if err != nil && s.File != "" {
		os.Remove(s.File)
	}
	return s, err
}

// createStagingFile makes a file that is as private as the database.
func createStagingFile(ctx context.Context, conn *connection, owner vfs.Owner) (string, error) {
	var main string
	if err := conn.QueryRowContext(ctx,
		"select file from pragma_database_list where name = 'main'").Scan(&main); err != nil {
		return "", err
	}
	stat, err := os.Stat(main)
	if err != nil {
		return "", errors.New("the database must be a file, since each task opens it for itself")
	}
	dir, prefix := filepath.Dir(main), "."+stagingPrefix
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if isAbandoned(entry.Name(), prefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	path := filepath.Join(dir, prefix+string(owner))
	return path, os.WriteFile(path, nil, stat.Mode().Perm())
}

func (s staging) attach(ctx context.Context, conn *connection) error {
	if s.File == "" {
		return nil
	}
	// Attaching would create the file, for a task that has outlived its save.
	if _, err := os.Stat(s.File); err != nil {
		return fmt.Errorf("every executor must see the database's folder: %w", err)
	}
	if _, err := conn.ExecContext(ctx, "attach database ? as ferro_staging", s.File); err != nil {
		return err
	}
	return conn.run(ctx, "pragma ferro_staging.synchronous = off") // nothing reads it after a power cut
}

func (job Job) connectToStaging(ctx context.Context) (*connection, error) {
	conn, err := job.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := job.Staging.attach(ctx, conn); err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (s staging) drop(ctx context.Context, source Source) error {
	if s.File != "" {
		os.Remove(s.File + "-journal") // a killed executor may have left one
		if err := os.Remove(s.File); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	conn, err := source.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.close()
	return conn.run(ctx, "drop table if exists "+s.Table)
}
