package jupyter

import (
	"strings"
	"unicode/utf8"

	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/shell"
)

// codeRequest is the content of the requests that ask about code and run none.
type codeRequest struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"` // The protocol counts code points, not bytes.
}

// offset returns the cursor's position in bytes.
func (r codeRequest) offset() int {
	count := 0
	for offset := range r.Code {
		if count >= r.Cursor {
			return offset
		}
		count++
	}
	return len(r.Code)
}

// query answers a request that changes nothing. The protocol has a kernel ignore the requests that it does not know.
func (k *Kernel) query(r request) object {
	switch r.kind {
	case "complete_request":
		return withContent(r, codeRequest{}, k.complete)
	case "inspect_request":
		return withContent(r, codeRequest{}, k.inspect)
	case "is_complete_request":
		return withContent(r, codeRequest{}, isComplete)
	case "history_request":
		return withContent(r, historyRequest{}, k.history.reply)
	case "comm_info_request":
		return object{"comms": object{}}
	}
	return nil
}

func (k *Kernel) complete(r codeRequest) object {
	before := r.Code[:r.offset()]
	start := len(before)
	var candidates []complete.Candidate
	if k.shell != nil {
		start, candidates = k.shell.CompleteCell(before)
	}
	from, to := utf8.RuneCountInString(before[:start]), utf8.RuneCountInString(before)
	matches, details := []string{}, []object{}
	for _, c := range candidates {
		// A notebook's editor closes the brackets that are typed, and would leave this one open.
		text := strings.TrimSuffix(c.Text, "(")
		detail := object{"text": text, "start": from, "end": to, "signature": c.Detail, "type": ""}
		if text != c.Text {
			detail["type"] = "function"
		}
		matches, details = append(matches, text), append(details, detail)
	}
	return object{
		"matches": matches, "cursor_start": from, "cursor_end": to,
		"metadata": object{"_jupyter_types_experimental": details},
	}
}

func (k *Kernel) inspect(r codeRequest) object {
	data := object{}
	if k.shell != nil {
		if doc := k.shell.DocAt(r.Code, r.offset()); doc != "" {
			data["text/plain"] = doc
		}
	}
	return object{"found": len(data) > 0, "data": data, "metadata": object{}}
}

func isComplete(r codeRequest) object {
	if shell.IsUnfinishedCell(r.Code) {
		return object{"status": "incomplete", "indent": "    "}
	}
	return object{"status": "complete"}
}
