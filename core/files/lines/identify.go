package lines

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
)

// headSize is how much of a file tells what it is. A tar archive needs the most: its first header.
const headSize = 512

// The media types that are not simply decompressed or refused.
const (
	plainText  = ""
	zipArchive = "application/zip"
)

// unreadable describes the formats that hold data which is not text, and that this package cannot open.
var unreadable = map[string]string{
	"application/x-tar":              "a tar archive; unpack it first",
	"application/x-7z-compressed":    "a 7z archive; unpack it first",
	"application/vnd.rar":            "a RAR archive; unpack it first",
	"application/x-cpio":             "a cpio archive; unpack it first",
	"application/x-xz":               "compressed with xz; unpack it first",
	"application/lzip":               "compressed with lzip; unpack it first",
	"application/x-compress":         "compressed with compress(1); unpack it first",
	"application/x-ole-storage":      "an Excel workbook or another Office document; save it as CSV first",
	"application/pdf":                "a PDF document",
	"application/vnd.sqlite3":        "an SQLite database",
	"application/avro":               "an Avro file",
	"application/vnd.apache.arrow":   "an Arrow file",
	"application/vnd.apache.parquet": "a Parquet file; read it with ParquetFile",
	zipArchive:                       "a zip archive within another archive; unpack the outer one first",
}

// teachSignatures adds the formats of data files that the library does not know.
var teachSignatures = sync.OnceFunc(func() {
	for mediaType, signature := range map[string]string{
		"application/x-lz4": "\x04\x22\x4d\x18", "application/x-snappy-framed": "\xff\x06\x00\x00sNaPpY",
		"application/x-compress": "\x1f\x9d", "application/avro": "Obj\x01", "application/vnd.apache.arrow": "ARROW1\x00",
	} {
		mimetype.Extend(func(head []byte, _ uint32) bool { return bytes.HasPrefix(head, []byte(signature)) }, mediaType, "")
	}
})

// identify returns the media type of the compression, archive or unreadable format that starts with head. Anything
// else is plainText. Only binary data is matched against signatures, since a line of text may start with "BZh".
func identify(head []byte) string {
	if !isBinary(head) {
		return plainText
	}
	teachSignatures()
	for found := mimetype.Detect(head); found != nil; found = found.Parent() {
		if mediaType := found.String(); decompressors[mediaType] != nil || unreadable[mediaType] != "" {
			return mediaType
		}
	}
	return plainText
}

// isBinary reports whether head has a control character that text does not use, or is not UTF-8.
func isBinary(head []byte) bool {
	for _, c := range head {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			return true
		}
	}
	if len(head) == headSize { // its last character may be cut
		head = bytes.TrimRightFunc(head, func(r rune) bool { return r == utf8.RuneError })
	}
	return !utf8.Valid(head)
}

// compressedExtensions include those of formats with no signature, such as Brotli and Hadoop's Snappy and LZ4.
var compressedExtensions = []string{
	".gz", ".gzip", ".bgz", ".tgz", ".bz2", ".deflate", ".zst", ".zstd", ".lz4", ".snappy", ".sz", ".br", ".lzo", ".lzma",
	".xz", ".zip", ".7z", ".tar",
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Compressed reports whether a file's name says that it is compressed. That serves to plan tasks without opening the
// file. How it is read depends on its content.
func Compressed(name string) bool { return slices.Contains(compressedExtensions, extension(name)) }

func errUnreadable(name, mediaType string) error {
	return fmt.Errorf("%s cannot be read as text: it is %s", name, unreadable[mediaType])
}

func errNotCompressed(name string, head []byte) error {
	if !isBinary(head) {
		return fmt.Errorf("%s is not a %s file, or is cut short; if it has been unpacked, rename it", name, extension(name))
	}
	return fmt.Errorf("%s is damaged, or is a kind of %s file that cannot be read; gzip, zstd, bzip2, zlib, zip and "+
		"the framed forms of LZ4 and Snappy can", name, extension(name))
}
