package rdd

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/database"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// SQLQuery makes an RDD of the rows of a query. Methods is as for As.
// It checks the options at once, and reaches the database when partitions are first needed.
func (sc *Context) SQLQuery(site CallSite, query database.Query, methods kernel.Function) (*RDD, error) {
	if err := query.Check(); err != nil {
		return nil, err
	}
	v := sc.newVertex(site, query.Elem, &queryReader{query: query, methods: ofMethods(methods)}, recipe{})
	v.name = column.Excerpt(strings.Join(strings.Fields(query.Text), " "))
	return &RDD{v: v}, nil
}

// queryReader is the operation of SQLQuery.
type queryReader struct {
	query   database.Query
	methods []function

	listing  sync.Mutex
	isListed bool
	ranges   database.Ranges
}

func (o *queryReader) list(ctx context.Context, sc *Context) (err error) {
	o.listing.Lock()
	defer o.listing.Unlock()
	if !o.isListed {
		o.ranges, err = o.query.Plan(ctx, sc.DefaultParallelism())
		o.isListed = err == nil
	}
	return err
}

func (o *queryReader) resolve(builder, []*vertex) (recipe, error) {
	return recipe{op: plan.Query{Query: o.query, Ranges: o.ranges}, functions: o.methods, partitions: o.ranges.Len()}, nil
}

// SaveToTable puts each element into a database's table exactly once. One that fails changes nothing.
func (r *RDD) SaveToTable(
	ctx context.Context, site CallSite, source database.Source, table string, options ...string,
) error {
	a, err := r.begin(ctx, site, r.methods...)
	if err != nil {
		return err
	}
	output := database.Output{Source: source, Table: table, Options: options, Elem: r.Elem()}
	save, err := output.Begin(ctx, a.sc.env.Files.Skips)
	if save == nil {
		return a.endUnstarted(err)
	}
	parts, err := complete(a, func(a *action) (batch.Slice, error) {
		return a.gather(job{
			node: a.then(a.final.node, batch.For[database.Part](), plan.Insert{Job: save.Job}, a.closures...),
		})
	})
	if err == nil {
		return save.Commit(a.ctx, batch.As[database.Part](parts))
	}
	if a.handle != nil {
		<-a.handle.Settled()
	}
	if abortErr := save.Abort(a.ctx); abortErr != nil {
		return errors.Join(err, abortErr)
	}
	return err
}
