package files

import (
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet"
)

var (
	parquetReadOptions = []string{"mode", "dateFormat", "timestampFormat", "timeZone"}
	parquetSaveOptions = []string{"mode", "compression", "partitionBy", "timeZone", "timeUnit", "partitionOverwriteMode"}
)

func prepareParquet(elem *batch.Type, options *option.Set) (opener, error) {
	return func(piece *openPiece) (decoder, error) {
		file, err := parquet.Open(piece.File, piece.Size, piece.Name)
		if err != nil {
			return nil, err
		}
		reader, err := file.NewReader(parquet.Request{
			Row: elem.Reflect, Options: options, Scan: piece.scan, Start: piece.start, End: piece.end,
			BatchBytes: maxBatchText, MaxRowBytes: piece.MaxLine, Skipped: piece.skipped, Dropped: &piece.stats.Dropped,
		})
		if err != nil {
			return nil, err
		}
		piece.closer = reader
		return decoderFunc(func(dst batch.Slice) (int, error) {
			n, err := reader.Decode(dst)
			piece.isSifted = reader.IsSifted()
			return n, piece.locate(err)
		}), nil
	}, parquet.CheckReading(elem.Reflect, options)
}

func prepareParquetSave(elem *batch.Type, options *option.Set) (layout, error) {
	columns, err := column.Saving.Columns(elem.Reflect, "parquet")
	if err != nil {
		return layout{}, err
	}
	columns, folder, err := column.Partition(columns, options)
	if err != nil {
		return layout{}, err
	}
	return layout{folder: folder, selfCompressed: true, start: func(w io.Writer) (encoder, error) {
		return parquet.NewWriter(w, elem.Reflect, columns, options)
	}}, parquet.Check(columns, options)
}
