package host

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
)

func contextOperations() operations {
	return operations{
		"Master":             func(c *call) { give(c, c.Context.Master()) },
		"AppName":            func(c *call) { give(c, c.Context.AppName()) },
		"ApplicationID":      func(c *call) { give(c, c.Context.ApplicationID()) },
		"Version":            func(c *call) { give(c, c.Version) },
		"UIWebURL":           func(c *call) { give(c, c.WebURL) },
		"DefaultParallelism": func(c *call) { give(c, c.Context.DefaultParallelism()) },
		"Conf":               setting,
		"SetLocalProperty":   func(c *call) { c.Context.SetLocalProperty(c.text(1), c.text(2)) },
		"GetLocalProperty":   func(c *call) { give(c, c.Context.LocalProperty(c.text(1))) },
		"CancelJob":          func(c *call) { c.Context.CancelJob(c.number(1)) },
		"SetJobGroup":        func(c *call) { c.Context.SetJobGroup(c.text(1), c.text(2)) },
		"CancelJobGroup":     func(c *call) { c.Context.CancelJobGroup(c.text(1)) },
		"CancelAllJobs":      func(c *call) { c.Context.CancelAllJobs() },
		"SetCheckpointDir":   func(c *call) { check(c.Context.SetCheckpointDir(c.text(1))) },
		"SetLogLevel":        func(c *call) { check(c.Context.SetLogLevel(c.text(1))) },
		"Stop":               func(c *call) { check(c.Context.Stop()) },
		"FilePath":           filePath,
	}
}

func setting(c *call) {
	value, _ := c.Context.Conf().Lookup(c.text(1))
	give(c, value)
}

func filePath(c *call) {
	if c.FilePath != nil {
		give(c, must(c.FilePath(c.text(0))))
		return
	}
	give(c, must(c.Context.FilePath(c.text(0))))
}

func sources() operations {
	read := func(c *call, format files.Format, options []string, record *batch.Type) {
		input := files.Input{Format: format, Path: c.text(1), Options: options, Elem: record}
		c.giveRDD(c.Context.ReadFiles(c.site, input, c.element(),
			c.Closures.Methods(c.site, record.Reflect, format.ReadingMethods())))
	}
	plain := func(format files.Format) func(*call) {
		return func(c *call) { read(c, format, nil, c.element()) }
	}
	withOptions := func(format files.Format) func(*call) {
		return func(c *call) { read(c, format, c.options(), c.element()) }
	}
	rejects := func(format files.Format) func(*call) {
		return func(c *call) { read(c, format, c.options(), batch.TypeOf(c.typeOf(3).Elem().Elem())) }
	}
	return operations{
		"Parallelize": func(c *call) {
			c.giveRDD(c.Context.Parallelize(c.site, c.element(), argument[batch.Slice](c, 1), c.partitions(2)...))
		},
		"Range": func(c *call) {
			c.giveRDD(c.Context.Range(c.site, c.number(1), c.number(2), c.partitions(3)...))
		},
		"EmptyRDD":         func(c *call) { c.giveRDD(c.Context.EmptyRDD(c.site, c.element())) },
		"TextFile":         func(c *call) { c.giveRDD(c.Context.TextFile(c.site, c.text(1), c.partitions(2)...)) },
		"TextFileWithPath": plain(files.TextWithPath),
		"WholeTextFiles":   plain(files.WholeText),
		"BinaryFiles":      plain(files.Binary),
		"ObjectFile":       plain(files.Object),
		"CSVFile":          withOptions(files.CSV),
		"JSONFile":         withOptions(files.JSON),
		"ParquetFile":      withOptions(files.Parquet),
		"csvRejects":       rejects(files.CSVRejects),
		"jsonRejects":      rejects(files.JSONRejects),
	}
}
