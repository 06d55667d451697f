package jupyter

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	protocolVersion = "5.3"
	// delimiter is the frame between a message's routing prefix and its signature.
	delimiter = "<IDS|MSG>"
	// signedFrames counts the header, the parent's header, the metadata and the content.
	signedFrames = 4
)

// object is a JSON object that the kernel sends.
type object = map[string]any

// message is a request whose signature has been checked.
type message struct {
	kind    string
	prefix  [][]byte        // The routing frames, which a reply repeats.
	header  json.RawMessage // Replies and output name their request by repeating this.
	content json.RawMessage
}

// codec turns messages into signed frames, and back.
type codec struct {
	key     []byte
	session string // It identifies this process to clients, which is how they notice a restart.
}

func newCodec(key string) codec { return codec{key: []byte(key), session: rand.Text()} }

func (c codec) sign(frames [][]byte) []byte {
	mac := hmac.New(sha256.New, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// decode checks the signature before it parses anything.
func (c codec) decode(frames [][]byte) (message, error) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if start < 0 || len(frames) < start+2+signedFrames {
		return message{}, errors.New("it is not a Jupyter message")
	}
	signature, signed := frames[start+1], frames[start+2:start+2+signedFrames]
	if !hmac.Equal(signature, c.sign(signed)) {
		return message{}, errors.New("its signature is wrong")
	}
	var header struct {
		Kind string `json:"msg_type"`
	}
	if err := json.Unmarshal(signed[0], &header); err != nil {
		return message{}, fmt.Errorf("its header is malformed: %w", err)
	}
	return message{kind: header.Kind, prefix: frames[:start], header: signed[0], content: signed[3]}, nil
}

// encode makes the frames of a message. The parent is the header of the request that caused it, or nil.
func (c codec) encode(prefix [][]byte, kind string, parent json.RawMessage, content object) [][]byte {
	header := object{
		"msg_id": rand.Text(), "msg_type": kind, "session": c.session, "username": "ferro",
		"date": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), "version": protocolVersion,
	}
	empty := []byte("{}")
	if parent == nil {
		parent = empty
	}
	signed := [][]byte{marshal(header), parent, empty, marshal(content)}
	return slices.Concat(prefix, [][]byte{[]byte(delimiter), c.sign(signed)}, signed)
}

func marshal(value object) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The kernel's objects hold only text, integers, booleans and lists.
	}
	return data
}
