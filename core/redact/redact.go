// Package redact hides passwords in text that is shown on a web page, written to an event log or quoted in an error.
//
// It works on any text, by regular expressions, because an address may stand anywhere in a line of code or a message.
// It knows URLs and the address formats of database drivers. A secret in any other form is not recognised.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mask stands for a hidden value. It is the text that Spark uses.
const Mask = "*********(redacted)"

// In each pattern, the first group is the text before a password, and the second the text after it.
var passwordPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		// A password may hold a raw @, so it reaches to the last one before the host. \x60 is a backquote.
		userAndPassword = `(://[^\s/:"\x60]*:)[^\s/"\x60]+(@)`
		// A password may hold a raw slash, as S3 keys do. It is told from a port and a path by not being a number.
		withSlashes = `(://[^\s/:"\x60\[]*:)(?:\d*[^\d\s/,@"\x60]|/)[^\s@"\x60]*(@)`
		// The MySQL driver's addresses have no scheme: user:password@tcp(host)/db.
		mysqlAddress = `(\w:)[^\s"\x60]+(@(?:tcp|unix)\()`
		parameter    = `(?i)([?&;][\w.-]*(?:password|passwd|pwd|secret|token|signature|sig|api_?key)=)[^\s&;"\x60]+()`
		// A PostgreSQL address may be a list of keywords: host=db password='a b'.
		keyword = `([\s";\x60]password=)(?:'[^']*'|[^\s&;"\x60]+)()`
	)
	var patterns []*regexp.Regexp
	for _, pattern := range []string{userAndPassword, withSlashes, mysqlAddress, parameter, keyword} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// URLs hides the passwords of the URLs in text: the one in user:password@host, and the values of query parameters such
// as password and token. Applying it again changes nothing.
func URLs(text string) string {
	// Nearly all text leaves here, which matters because the scheduler waits for this.
	if text == "" || !strings.Contains(text, "://") && !strings.Contains(text, "@tcp(") &&
		!strings.Contains(text, "@unix(") && !strings.Contains(text, "password=") {
		return text
	}
	for _, pattern := range passwordPatterns() {
		text = pattern.ReplaceAllString(text, "${1}"+Mask+"${2}")
	}
	return text
}
