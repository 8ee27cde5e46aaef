package record

import (
	"path"
	"slices"
)

// Document is a kind of file in a work item's directory.
type Document struct {
	// Names are the files that it may be, the usual one first. Only one may exist.
	Names []string
	Title string
	// Headings must be filled when the document is written.
	Headings []Heading
	// Supporting has patterns for the files that are approved with it, and need no section.
	Supporting []string
	// Optional says that the tool whose document it is may write none.
	Optional bool
}

// IsSupportedBy reports whether a file is one of those that are approved with the document.
func (d *Document) IsSupportedBy(name string) bool {
	return slices.ContainsFunc(d.Supporting, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // The patterns are ours, and well formed.
		return matches
	})
}

// The documents of a work item.
const (
	FileBrainstorm   = "brainstorm.md"
	FileRequirements = "requirements.md"
	FileBugfix       = "bugfix.md"
	FileDesign       = "design.md"
	FileTestingPlan  = "testing-plan.md"
	FileTasks        = "tasks.md"

	// FileExecutionLog is kept beside the documents by the-loop. Nothing is bound to it.
	FileExecutionLog = "execution-log.md"

	DirEvidence = "evidence"
)

// Documents lists a work item's documents in the order that they are written.
var Documents = []Document{
	{Names: []string{FileBrainstorm}, Title: "Brainstorm", Headings: []Heading{
		{
			Title:     "Problem / opportunity",
			Spellings: []string{"problem", "opportunity", "problem statement", "the problem"},
			Hint:      "What is wrong or possible today, and for whom?",
		},
		{
			Title:     "Open questions",
			Spellings: []string{"open questions", "open question", "questions", "unknowns", "open issues"},
			Hint:      "What must be settled before the requirements? Write None if nothing.",
		},
	}},
	{Names: []string{FileRequirements, FileBugfix}, Title: "Requirements", Headings: []Heading{
		requirementsHeading,
		{
			Title:     "Security considerations",
			Spellings: securitySpellings,
			Hint:      "Name what must be protected, from whom, and where untrusted input comes in. If nothing changes, say why.",
		},
	}},
	{Names: []string{FileDesign}, Title: "Design", Headings: []Heading{
		architectureHeading,
		{
			Title:     "Security design",
			Spellings: securitySpellings,
			StandIns: []string{
				"trust boundaries", "trust boundary", "abuse cases", "access control", "authorization",
				"authorization guard", "security notes", "security review",
			},
			Hint: "Answer each of the security considerations in the requirements.",
		},
		{
			Title: "Testing strategy",
			Spellings: []string{
				"testing strategy",
				"test strategy",
				"testing",
				"tests",
				"testing approach",
				"test plan",
			},
			Hint: "Which kinds of test will show that it works?",
		},
	}},
	{Names: []string{FileTestingPlan}, Title: "Testing plan", Headings: []Heading{
		{
			Title:     "Test matrix",
			Spellings: []string{"test matrix", "test type matrix", "testing matrix", "test cases"},
			Hint:      "For each requirement, the test that covers it.",
		},
		{
			Title:     "Verification environment",
			Spellings: []string{"verification environment", "test environment", "environment"},
			Hint:      "What must be installed or running for those tests?",
		},
		EvidencePlan,
	}},
	{Names: []string{FileTasks}, Title: "Tasks", Headings: []Heading{
		{
			Title:     "Task list",
			Spellings: []string{"task list", "tasks", "tasklist", "task breakdown", "implementation tasks"},
			Hint:      "One box for each task, ticked when it is done.",
		},
	}},
}

// EvidencePlan is the testing plan's promise of evidence.
var EvidencePlan = Heading{
	Title:     "Evidence plan",
	Spellings: []string{"evidence plan", "evidence to capture", "evidence"},
	Hint:      "What will be kept in evidence/ beside the results of the gates? Write None if nothing.",
}

var requirementsHeading = Heading{
	Title:     "Requirements",
	Spellings: []string{"requirements", "requirement", "functional requirements", "acceptance criteria"},
	StandIns: []string{
		"expected behavior", "expected behaviour", "expected vs actual", "expected vs actual behavior",
		"expected vs actual behaviour", "user stories", "success criteria",
	},
	Hint: "Number each requirement, and say how anyone could tell that it is met.",
}

var architectureHeading = Heading{
	Title: "Architecture",
	Spellings: []string{
		"architecture",
		"architecture overview",
		"system architecture",
		"approach",
		"components",
		"proposed design",
		"solution",
	},
	StandIns: []string{
		"overview", "shape of the change", "the shape of the change", "decisions", "design decisions",
		"technical approach", "fix implementation",
	},
	Hint: "The parts, how they fit together, and what you chose not to do.",
}

var securitySpellings = []string{
	"security considerations",
	"security consideration",
	"security design",
	"security",
	"threat model",
}

// DocumentNamed returns the kind of document that a file name is, or nil.
func DocumentNamed(name string) *Document {
	for i := range Documents {
		if slices.Contains(Documents[i].Names, name) {
			return &Documents[i]
		}
	}
	return nil
}
