// Command ferro is spark-shell for Go: a shell and a script runner for Spark's RDDs, at the speed of compiled code.
package main

import (
	"os"

	_ "github.com/ferro/ferro/core/memory/early" // spares the start a collection
	"github.com/ferro/ferro/internal/cli"
)

func main() { os.Exit(cli.Execute(os.Args[1:])) }
