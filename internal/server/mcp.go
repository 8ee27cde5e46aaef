package server

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

const instructions = `git pdca takes a change from a brief to a person's sign-off. Call assignment, do what it asks, commit your work with git, then call claim.
Repeat while loops[0].next.actor is "agent". When it is "human", stop and tell the user loops[0].next.command: only a person decides, and no tool here does.`

// MCP serves the tools on standard input and output, until the client leaves or ctx ends.
func MCP(ctx context.Context, c Checkout, version string) error {
	s := mcp.NewServer(
		&mcp.Implementation{Name: "git-pdca", Version: version},
		&mcp.ServerOptions{Instructions: instructions},
	)
	// The SDK waits for the calls in hand, so cancel them when ctx ends.
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(call context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return next(call, method, req)
		}
	})
	err := errors.Join(
		addTool(
			s,
			c,
			"status",
			true,
			statusOrOpen,
			"Say where a loop stands, with its brief, gates and findings. On a branch with no loop, "+
				"list the open ones. It changes nothing.",
		),
		addTool(
			s,
			c,
			"assignment",
			false,
			advance,
			"Take every step that needs nobody, such as the gates, and say who acts next. For an agent, "+
				"the answer has the role's prompt and the schema of its answer.",
		),
		addTool(
			s,
			c,
			"claim",
			false,
			complete,
			"Claim that a node's work is done. Commit first: only commits are judged. The graph checks the work, "+
				"and answers with the next assignment or with why not.",
		),
		addTool(
			s,
			c,
			"gates",
			false,
			runGates,
			"Run the gates on the branch's last commit and record them. "+
				"A failed gate comes with the end of its output.",
		),
	)
	if err != nil {
		return err
	}
	if err := s.Run(ctx, &mcp.StdioTransport{}); err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

// clientOf names the agent at the other end of a session.
func clientOf(session *mcp.ServerSession) record.Assistant {
	if params := session.InitializeParams(); params != nil && params.ClientInfo != nil {
		return agent.Credit(params.ClientInfo.Name, "")
	}
	return agent.Unnamed
}

func addTool[Request any](
	s *mcp.Server,
	c Checkout,
	name string,
	readOnly bool,
	do verb[Request],
	description string,
) error {
	schema, err := jsonschema.For[Request](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[roleAnswer](): {
			Types: []string{"object", "string"},
			Description: "What the role produced beside commits: an object that fits the assignment's schema, " +
				"or the text of a brief.",
		},
	}})
	if err != nil {
		return fmt.Errorf("describe the tool %s: %w", name, err)
	}
	tool := &mcp.Tool{
		Name:        name,
		Description: description,
		InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false)},
	}
	// With any as its output, the SDK declares no schema for it.
	mcp.AddTool(
		s,
		tool,
		func(ctx context.Context, call *mcp.CallToolRequest, req Request) (*mcp.CallToolResult, any, error) {
			asked := c
			asked.caller = clientOf(call.Session)
			a, err := do.run(ctx, asked, req)
			// A loop that waits or is held is an answer. A refusal, or no verdict, is an error.
			_, isStop := errors.AsType[*verdict.Stop](err)
			return &mcp.CallToolResult{IsError: err != nil && (!isStop || fault.KindOf(err) == fault.Infra)}, a, nil
		},
	)
	return nil
}

func statusOrOpen(ctx context.Context, p *load.Project, at address, a *answer) error {
	err := status(ctx, p, at, a)
	if !at.named() && errors.Is(err, load.ErrNoLoop) {
		err = listLoops(ctx, p, struct{}{}, a)
		a.Loops = slices.DeleteFunc(a.Loops, func(r output.Loop) bool { return r.Landed })
	}
	return err
}
