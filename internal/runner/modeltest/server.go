// Package modeltest is a scripted model behind the streaming APIs of
// Anthropic, OpenAI and Google, for driving the vendors' real programs offline.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Every response reports this usage.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

// Reply is one response of the model. Exactly one field is set.
type Reply struct {
	// Shell runs a command, and Read reads a file, with the vendor's own tool.
	Shell, Read string
	// Create makes a file that holds its own path, with the vendor's own tool.
	Create string
	// Answer is JSON, given in the way that the vendor takes a final answer.
	Answer string
	Prose  string
	// Status fails the request.
	Status int
	// Limited fails it as a spent subscription does, which comes back at that time.
	Limited time.Time
	// Hang never responds.
	Hang bool
}

// Request is what the model was sent.
type Request struct {
	Header http.Header
	Body   string
}

// Server is the model.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Reply
	requests []Request
}

// New starts a model on the loopback interface.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{}
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Play sets the replies to give in order. The last one is repeated. Earlier requests are forgotten.
func (s *Server) Play(script ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.requests = script, nil
}

// Requests returns those since Play.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Heard reports whether any request since Play held the text.
func (s *Server) Heard(text string) bool {
	return slices.ContainsFunc(s.Requests(), func(r Request) bool { return strings.Contains(r.Body, text) })
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var stream func(n int, reply Reply) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		stream = anthropic
	case strings.HasSuffix(path, "/responses"):
		stream = openAI
	case strings.HasSuffix(path, ":streamGenerateContent"):
		stream = google
	}
	if stream == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	n := len(s.requests)
	reply := s.script[min(n, len(s.script)-1)]
	s.requests = append(s.requests, Request{Header: r.Header, Body: string(body)})
	s.mu.Unlock()

	switch {
	case reply.Hang:
		<-r.Context().Done()
	case !reply.Limited.IsZero():
		refuseUntil(w, reply.Limited)
	case reply.Status != 0:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprint(
			w,
			encode(
				object{
					"type":  "error",
					"error": object{"code": reply.Status, "message": http.StatusText(reply.Status)},
				},
			),
		)
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range stream(n, reply) {
			if kind, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", kind)
			}
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	}
}

// refuseUntil tells of a usage limit in the three vendors' ways at once. Each program reads only its own.
func refuseUntil(w http.ResponseWriter, resets time.Time) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(resets.Unix()))
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprint(w, encode(object{"error": object{
		"type": "usage_limit_reached", "resets_at": resets.Unix(),
		"message": fmt.Sprintf("Please retry in %.0fs.", time.Until(resets).Seconds()),
	}}))
}

func encode(o object) string {
	data, _ := json.Marshal(o) // It holds only strings, numbers and more of itself.
	return string(data)
}

func anthropic(n int, reply Reply) []object {
	tool := func(name, input string) (block, delta object, stop string) {
		return object{"type": "tool_use", "id": fmt.Sprint("toolu_", n), "name": name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": input}, "tool_use"
	}
	block, delta, stop := object{
		"type": "text",
		"text": "",
	}, object{
		"type": "text_delta",
		"text": reply.Prose,
	}, "end_turn"
	switch {
	case reply.Shell != "":
		block, delta, stop = tool("Bash", encode(object{"command": reply.Shell}))
	case reply.Read != "":
		block, delta, stop = tool("Read", encode(object{"file_path": reply.Read}))
	case reply.Create != "":
		block, delta, stop = tool("Write", encode(object{"file_path": reply.Create, "content": reply.Create}))
	case reply.Answer != "":
		block, delta, stop = tool("StructuredOutput", reply.Answer)
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint(
				"msg_",
				n,
			),
			"type":    "message",
			"role":    "assistant",
			"model":   "claude-sonnet-4-5",
			"content": []object{},
			"usage":   object{"input_tokens": InputTokens, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}},
		{"type": "message_stop"},
	}
}

func openAI(n int, reply Reply) []object {
	id := fmt.Sprint("id_", n)
	item := object{
		"type":    "message",
		"role":    "assistant",
		"id":      id,
		"content": []object{{"type": "output_text", "text": reply.Answer + reply.Prose}},
	}
	if reply.Read != "" {
		reply.Shell = "cat '" + reply.Read + "'" // Codex reads with its shell.
	}
	if reply.Shell != "" {
		item = object{
			"type":      "function_call",
			"call_id":   id,
			"name":      "exec_command",
			"arguments": encode(object{"cmd": reply.Shell}),
		}
	}
	if reply.Create != "" {
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%[1]s\n*** End Patch\n", reply.Create)
		item = object{"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{
			"id": id,
			"usage": object{
				"input_tokens":  InputTokens,
				"output_tokens": OutputTokens,
				"total_tokens":  InputTokens + OutputTokens,
			},
		}},
	}
}

func google(_ int, reply Reply) []object {
	part := object{"text": reply.Prose}
	switch {
	case reply.Shell != "":
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": reply.Shell}}}
	case reply.Read != "":
		part = object{"functionCall": object{"name": "read_file", "args": object{"file_path": reply.Read}}}
	case reply.Create != "":
		part = object{
			"functionCall": object{
				"name": "write_file",
				"args": object{"file_path": reply.Create, "content": reply.Create},
			},
		}
	case reply.Answer != "":
		part = object{"text": "Here is my answer.\n```json\n" + reply.Answer + "\n```"}
	}
	return []object{
		{
			"candidates": []object{
				{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"},
			},
			"usageMetadata": object{
				"promptTokenCount":     InputTokens,
				"candidatesTokenCount": OutputTokens,
				"totalTokenCount":      InputTokens + OutputTokens,
			},
		},
	}
}
