// Package database reads queries into RDDs and saves RDDs to tables, through database/sql. It links no driver: users
// import theirs, and executors load the same packages.
//
// Like package files, it keeps what passes between driver and tasks as plain data. Reading is Query.Plan on the driver,
// then Query.Open in each task. Saving is Output.Begin on the driver, Job.Create in each task attempt, then Save.Commit
// or Save.Abort on the driver.
//
// Names are always quoted and values always bound. Every error leaves through Source.explain, which hides the password.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/redact"
)

// Source is the two arguments of sql.Open.
type Source struct{ Driver, DSN string }

// connection is one session with a database.
type connection struct {
	*sql.Conn
	db *sql.DB
}

func (s Source) connect(ctx context.Context) (*connection, error) {
	db, err := sql.Open(s.Driver, s.DSN)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		db.Close()
		return nil, err
	}
	c := &connection{conn, db}
	if err := c.run(ctx, s.dialect().setup...); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *connection) close() {
	c.Close()
	c.db.Close()
}

// executor is a connection or a transaction.
type executor interface {
	ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error)
}

func run(ctx context.Context, e executor, statements ...string) error {
	for _, statement := range statements {
		if _, err := e.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) run(ctx context.Context, statements ...string) error {
	return run(ctx, c, statements...)
}

// columnsOf returns the names of the columns of a table, or of a query in parentheses.
func (c *connection) columnsOf(ctx context.Context, relation string) ([]string, error) {
	rows, err := c.QueryContext(ctx, "select * from "+relation+" where 1 = 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	return names, errors.Join(err, rows.Err())
}

// checkDriver names the import that is missing. It does not repeat a name that may be the DSN, given in its place.
func (s Source) checkDriver() error {
	if slices.Contains(sql.Drivers(), s.Driver) {
		return nil
	}
	if strings.ContainsAny(s.Driver, ":=/ ") {
		return errors.New(`the first argument must be the name of a driver, such as "pgx", and the second its DSN`)
	}
	known := map[string]string{
		"pgx": "github.com/jackc/pgx/v5/stdlib", "postgres": "github.com/lib/pq", "mysql": "github.com/go-sql-driver/mysql",
		"sqlite3": "github.com/mattn/go-sqlite3", "sqlite": "modernc.org/sqlite",
	}
	if path := known[s.Driver]; path != "" {
		return fmt.Errorf("the driver %q has not been imported; write import _ %q", s.Driver, path)
	}
	return fmt.Errorf("no imported package has registered the driver %q; there are %q", s.Driver, sql.Drivers())
}

// In each pattern, the groups are what may be a password in a DSN.
var passwordPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^(?:[\w+.-]+://)?[^:/]*:(.+)@`),
		regexp.MustCompile(`(?i)(?:pass|password|pwd|secret|token)\s*=\s*(?:'([^']+)'|([^\s&;]+))`),
	}
})

// hide replaces the DSN's password wherever it stands in text, as written or unescaped.
func (s Source) hide(text string) string {
	var pairs []string
	for _, pattern := range passwordPatterns() {
		for _, match := range pattern.FindAllStringSubmatch(s.DSN, -1) {
			for _, password := range match[1:] {
				plain, _ := url.PathUnescape(password)
				for _, spelling := range []string{password, plain} {
					if spelling != "" {
						pairs = append(pairs, spelling, redact.Mask)
					}
				}
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// explain returns only the text of a driver's error, since the error itself may hold the DSN.
func (s Source) explain(ctx context.Context, operation string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return errors.New(operation + ": " + s.hide(err.Error()))
}

// parseOptions returns the value of each key that was given. As for files, keys ignore case and the last one wins.
func parseOptions(options, keys []string) (map[string]string, error) {
	values := map[string]string{}
	for _, text := range options {
		key, value, ok := strings.Cut(text, "=")
		i := slices.IndexFunc(keys, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(key)) })
		if !ok || i < 0 { // the value is left out, since Spark has an option called password
			return nil, fmt.Errorf("unknown option %q; it takes %s, each as \"key=value\"", key, strings.Join(keys, ", "))
		}
		values[keys[i]] = value
	}
	return values, nil
}
