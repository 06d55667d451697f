package check

import (
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/database"
	"github.com/ferro/ferro/core/files"
)

var (
	readFormats = map[string]files.Format{
		"CSVFile": files.CSV, "JSONFile": files.JSON, "ParquetFile": files.Parquet,
		"CSVRejects": files.CSVRejects, "JSONRejects": files.JSONRejects,
	}
	saveFormats = map[string]files.Format{
		"SaveAsTextFile": files.Text, "SaveAsCSV": files.CSV, "SaveAsJSON": files.JSON,
		"SaveAsParquet": files.Parquet, "SaveAsObjectFile": files.Object,
	}
)

// literalOptions checks the options that are constants, so that a typo in a save does not wait for the job before it.
func (c *checker) literalOptions() error {
	anyRecord := batch.For[struct{ Field string }]()
	for _, call := range c.operators {
		name := Callee(call.Fun).Name
		if readFormats[name] == "" && saveFormats[name] == "" && name != "WriteFile" || call.Ellipsis.IsValid() {
			continue
		}
		if name == "WriteFile" {
			if err := c.literalFile(call.Args[1:], anyRecord); err != nil {
				return err
			}
			continue
		}
		var options []string
		for _, arg := range call.Args[2:] {
			if value := c.Info.Types[arg].Value; value != nil {
				options = append(options, constant.StringVal(value))
			}
			// partitionBy names fields, so it can be checked only against the real record type.
			options = slices.DeleteFunc(options, func(option string) bool {
				return strings.HasPrefix(strings.ToLower(option), "partitionby")
			})
			check := files.Input{Format: readFormats[name], Options: options, Elem: anyRecord}.Check
			if saveFormats[name] != "" {
				check = files.Output{Format: saveFormats[name], Options: options, Elem: anyRecord}.Check
			}
			if err := check(); err != nil {
				return c.errorAt(arg, "%v", err)
			}
		}
	}
	return nil
}

// literalFile checks the path and the options of a WriteFile if all are constants, since any of them may name the
// format.
func (c *checker) literalFile(args []ast.Expr, elem *batch.Type) error {
	var texts []string
	for _, arg := range args {
		value := c.Info.Types[arg].Value
		if value == nil {
			return nil
		}
		texts = append(texts, constant.StringVal(value))
	}
	if err := (files.FileOutput{Path: texts[0], Options: texts[1:], Elem: elem}).Check(); err != nil {
		return c.errorAt(args[0], "%v", err)
	}
	return nil
}

// OptionsOf lists the keys of the options that a reader or a save takes.
func OptionsOf(operator string) []string {
	switch operator {
	case "WriteFile":
		return files.FileOptions()
	case "SQLQuery":
		return database.QueryOptions()
	case "SaveToTable":
		return database.OutputOptions()
	}
	if format := saveFormats[operator]; format != "" {
		return format.SaveOptions()
	}
	return readFormats[operator].ReadOptions()
}
