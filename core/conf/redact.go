package conf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/redact"
)

// RedactionRegex matches more settings to hide. In Spark it replaces the default pattern. Here it adds to secretWords,
// so that setting it can never expose a secret.
var RedactionRegex = define("spark.redaction.regex", "", pattern(),
	"Pages, REST and event logs hide a setting whose key or value matches this. They always hide those with `secret`, "+
		"`password`, `token` or `access.key` in them, `spark.executorEnv.*`, and passwords in URLs.")

// secretWords are those of the default of Spark's spark.redaction.regex.
var secretWords = []string{"secret", "password", "token", "access.key", "encryption.key", "accesskey"}

func pattern() syntax[*regexp.Regexp] {
	return syntax[*regexp.Regexp]{"a regular expression in Go's syntax", func(s string) (*regexp.Regexp, bool) {
		if s == "" {
			return nil, true
		}
		compiled, err := regexp.Compile(s)
		return compiled, err == nil
	}}
}

// Redacted is All with the values of secrets hidden, for showing and logging.
func (c *Conf) Redacted() map[string]string { return c.Redact(c.All()) }

// Redact returns a copy of values in which those that c takes for secrets are hidden.
func (c *Conf) Redact(values map[string]string) map[string]string {
	extra := RedactionRegex.Get(c)
	isSecret := func(text string) bool {
		lower := strings.ToLower(text)
		return extra != nil && extra.MatchString(text) ||
			slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(lower, word) })
	}
	shown := make(map[string]string, len(values))
	for key, value := range values {
		if strings.HasPrefix(key, ExecutorEnvPrefix) || isSecret(key) || isSecret(value) {
			shown[key] = redact.Mask
		} else {
			shown[key] = redact.URLs(value)
		}
	}
	return shown
}
