package files

import (
	"cmp"
	"context"
	"slices"

	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/vfs"
)

const (
	splitSlack   = 1.1 // Spark lets the last piece of a file be this much larger
	minLargePart = 4 << 20
	usualPart    = 32 << 20 // Spark's block size for local files
	tasksPerCore = 4        // With this many, the cores end at about the same time.
	manyFiles    = 64       // with more files than this, small ones share tasks
	openCost     = 64 << 10 // opening a file takes about as long as working through this many bytes
)

// maxSplitSize is usual, until the input is so large that the driver would spend long on its tasks. Then the splits
// grow instead of their number.
func maxSplitSize(total, usual int64) int64 {
	const largest, manySplits = 1 << 30, 100_000
	return max(min(total/manySplits, largest), usual)
}

// Split is the input of one task.
type Split struct {
	Pieces []Piece
}

// Piece is a range of a file. It owns the records that start in (Start, End], and the first if Start is 0.
type Piece struct {
	File       vfs.Info
	Start, End int64
	Dialect    Dialect // if the driver has settled it
}

func wholeFile(file vfs.Info) Piece { return Piece{File: file, End: file.Size} }

// Size is the number of stored bytes in the split.
func (s Split) Size() int64 {
	var size int64
	for _, piece := range s.Pieces {
		size += piece.End - piece.Start
	}
	return size
}

// Cost estimates the work of reading the split, in bytes of plain text.
func (s Split) Cost() (cost int64) {
	for _, piece := range s.Pieces {
		cost += piece.cost()
	}
	return cost
}

// Plan lists a declared input's files and cuts them into one split for each partition.
// Parallelism is the context's default parallelism.
func (s *System) Plan(ctx context.Context, in Input, parallelism int) ([]Split, error) {
	format, options, _, err := s.prepare(in)
	if err != nil {
		return nil, err
	}
	found, err := s.listInput(ctx, in)
	if err != nil {
		return nil, err
	}
	if in.Format.isJSON() {
		if err := s.checkSlips(ctx, in, options, found); err != nil {
			return nil, err
		}
	}
	size, byFile := s.pieceSize(found, format.cutting, in.MinPartitions, parallelism), make([][]Piece, len(found))
	isWhole := format.cutting == never || format.cutting == ownTask
	for i, file := range found {
		switch {
		case file.Size == 0 && in.Format == Parquet:
		case isWhole || options.Encoding != nil || options.MultiLine || in.Format.isText() && lines.Compressed(file.Path):
			byFile[i] = []Piece{wholeFile(file)}
		default:
			byFile[i] = appendPieces(nil, file, size)
		}
	}
	if in.Format.isCSV() || in.Format.isJSON() {
		if err := s.settlePieces(ctx, in, options, byFile); err != nil {
			return nil, err
		}
	}
	pieces := slices.Concat(byFile...)
	var limit int64
	if len(found) > manyFiles && format.cutting != ownTask {
		for _, piece := range pieces {
			limit += piece.cost()
		}
		limit = min(limit/int64(max(in.MinPartitions, tasksPerCore*parallelism, 1)), maxSplitSize(limit, usualPart))
		if format.cutting == growingParts { // Packing must not undo a small MaxPartitionBytes.
			limit = min(limit, max(size, s.settings.MaxPartitionBytes))
		}
	}
	return pack(pieces, limit, !isWhole), nil
}

// pieceSize is the size into which files are cut.
func (s *System) pieceSize(files []vfs.Info, how cutting, minPartitions, parallelism int) int64 {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	size := max(total/int64(max(cmp.Or(minPartitions, min(parallelism, 2)), 1)), 1)
	if how != anywhere && minPartitions == 0 {
		size = max(total/int64(max(parallelism, 1)), minLargePart)
	}
	if how == fewParts {
		return size
	}
	usual := int64(usualPart)
	if how == growingParts {
		// The more rows a task has, the more of them a ReduceByKey combines before the shuffle.
		cores, most := int64(max(parallelism, 1)), s.settings.MaxPartitionBytes
		usual = min(max(usual, total/(tasksPerCore*cores)), most)
		if usual == most && most > usualPart { // With as many parts for each core, none works alone at the end.
			parts := cores * ((total + most*cores - 1) / (most * cores))
			usual = (total + parts - 1) / parts
		}
	}
	return min(size, maxSplitSize(total, usual))
}

func appendPieces(pieces []Piece, file vfs.Info, size int64) []Piece {
	var start int64
	for ; float64(file.Size-start)/float64(size) > splitSlack; start += size {
		pieces = append(pieces, Piece{File: file, Start: start, End: start + size})
	}
	return append(pieces, Piece{File: file, Start: start, End: file.Size})
}

func (p Piece) cost() int64 {
	if lines.Compressed(p.File.Path) {
		return openCost + 4*p.File.Size
	}
	return openCost + p.End - p.Start
}

// pack groups neighbours while they cost no more than limit, which keeps the files' order.
// An empty file must be read, since it may grow. With emptiesJoin it goes with a neighbour, so that it adds no
// partition to those that Spark would make.
func pack(pieces []Piece, limit int64, emptiesJoin bool) []Split {
	var splits []Split
	for len(pieces) > 0 {
		var n int
		for cost := int64(0); n < len(pieces); n++ {
			if emptiesJoin && pieces[n].File.Size == 0 {
				continue
			}
			if cost > 0 && cost+pieces[n].cost() > limit {
				break
			}
			cost += pieces[n].cost()
		}
		splits = append(splits, Split{pieces[:n:n]})
		pieces = pieces[n:]
	}
	return splits
}
