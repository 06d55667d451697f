package api

import (
	"regexp"
	"strings"
)

// Topic is a group of the names that users see.
type Topic struct {
	Title string
	Names []string
}

// Topics lists every public name, in the order of the manual.
func Topics() (topics []Topic) {
	declaration := regexp.MustCompile(`(?m)^(?:func|type|const) (agg)?([A-Z]\w*)`)
	titles := []string{"Types", "Scalars", "Context", "Transformations", "Pairs", "Tables", "Actions", "Handles"}
	for _, title := range titles {
		content, _ := embedded.ReadFile("decls/" + strings.ToLower(title) + ".go.txt")
		topic := Topic{Title: title}
		for _, match := range declaration.FindAllSubmatch(content, -1) {
			name := string(match[2])
			if len(match[1]) > 0 {
				name = AggregatesName + "." + name
			}
			topic.Names = append(topic.Names, name)
		}
		topics = append(topics, topic)
	}
	return topics
}
