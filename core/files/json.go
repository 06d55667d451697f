package files

import (
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

var (
	jsonReadOptions = []string{
		"multiLine", "encoding", "mode", "nullValue", "decimal", "dateFormat", "timestampFormat", "timeZone",
	}
	jsonSaveOptions = []string{
		"mode", "compression", "partitionBy", "encoding", "dateFormat", "timestampFormat", "timeZone",
		"partitionOverwriteMode",
	}
)

func jsonRecords(elem *batch.Type, options *option.Set) (recordOpener, error) {
	_, err := jsonl.NewParser(elem.Reflect, options)
	return func(piece *openPiece) (_ recordReader, err error) {
		dialect := piece.dialect.JSON
		if dialect == nil {
			dialect, err = jsonl.Settle(piece.Source, elem.Reflect, options, lines.NoEnd)
			if err != nil {
				return nil, err
			}
		}
		needed := piece.scan.Mask(elem.Reflect)
		return jsonl.NewReader(elem.Reflect, options, piece.Source, dialect, piece.start, piece.end, needed)
	}, err
}

func prepareJSONSave(elem *batch.Type, options *option.Set) (layout, error) {
	columns, err := column.Saving.Columns(elem.Reflect, "json")
	if err != nil && (len(options.PartitionBy) > 0 || !column.Saving.IsJSON(elem.Reflect)) {
		return layout{}, err
	}
	columns, folder, err := column.Partition(columns, options)
	if err != nil {
		return layout{}, err
	}
	start := func(w io.Writer) (encoder, error) {
		writer, err := jsonl.NewWriter(w, elem.Reflect, columns, options)
		return recordEncoder{writer, elem.Size}, err
	}
	_, err = start(io.Discard)
	return layout{start: start, folder: folder}, err
}
