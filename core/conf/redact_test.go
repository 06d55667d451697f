package conf

import (
	"testing"

	"github.com/ferro/ferro/core/redact"
)

func TestWhatIsRedacted(t *testing.T) {
	c, err := FromMap(map[string]string{
		RedactionRegex.Key: "(?i)licen[sc]e", "spark.my.Licence": "1234", "spark.my.note": "license 1234",
		"spark.executorEnv.DB": "1234", "spark.my.url": "postgres://ann:1234@db/shop", Secret.Key: "1234",
		AppName.Key: "notes",
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, c.Redacted(), map[string]string{
		RedactionRegex.Key: "(?i)licen[sc]e", "spark.my.Licence": redact.Mask, "spark.my.note": redact.Mask,
		"spark.executorEnv.DB": redact.Mask, "spark.my.url": "postgres://ann:" + redact.Mask + "@db/shop",
		Secret.Key: redact.Mask, AppName.Key: "notes",
	})
	if c.Set(RedactionRegex.Key, "(") == nil {
		t.Error("a broken regular expression was accepted")
	}
}
