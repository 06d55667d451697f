package host

import "github.com/ferro/ferro/core/database"

// The operations on databases take a driver, a DSN, a query or a table, and options.
func databaseOperations() operations {
	source := func(c *call) database.Source { return database.Source{Driver: c.text(1), DSN: c.text(2)} }
	return operations{
		"SQLQuery": func(c *call) {
			query := database.Query{
				Source: source(c), Text: c.text(3), Options: argument[[]string](c, 4), Elem: c.element(),
			}
			methods := c.Closures.Methods(c.site, query.Elem.Reflect, []string{"UnmarshalText"})
			c.giveRDD(c.Context.SQLQuery(c.site, query, methods))
		},
		"SaveToTable": func(c *call) {
			rows := c.typedRDD([]string{"MarshalText"})
			check(rows.SaveToTable(c.ctx, c.site, source(c), c.text(3), argument[[]string](c, 4)...))
		},
	}
}
