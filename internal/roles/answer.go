package roles

import "github.com/git-pdca/gh-pdca/internal/record"

// Build is the builder's answer.
type Build struct {
	Notes               string   `json:"notes"`
	MissingDependencies []string `json:"missing_dependencies"`
	CommitMessage       string   `json:"commit_message"`
}

// Review is the answer of every reviewer, the plan's included.
type Review struct {
	Verdicts []record.VerdictRow `json:"verdicts"`
	Findings []record.Remark     `json:"findings"`
}

// Record returns the answer as a role's review of some content.
func (a Review) Record(role record.Role, by record.Author, of record.Binding) *record.Review {
	return &record.Review{Binding: of, Role: role, Author: by, Verdicts: a.Verdicts, Findings: a.Findings}
}

// Validate holds the answer to the rules of the record that it will become.
func (a Review) Validate(role record.Role) error {
	// The author and the content are not known here, so any valid ones stand in.
	anyone, anything := record.Author{Runner: record.Manual}, record.Binding{Change: record.Change{}.Digest()}
	return a.Record(role, anyone, anything).Validate()
}

// Ask is the three things that a brief must say.
type Ask struct {
	Defect           string `json:"defect"`
	SuccessCriterion string `json:"success_criterion"`
	Scope            string `json:"scope"`
}

// Plan is the planner's answer. It has no field that holds a command.
type Plan struct {
	Ask
	TestFile  string   `json:"test_file"`
	Questions []string `json:"questions"`
}

// Size is the sizer's answer.
type Size struct {
	// Band is ok, watch or oversized.
	Band    string   `json:"band"`
	Reasons []string `json:"reasons"`
}

// Split is the splitter's answer.
type Split struct {
	Children  []Child `json:"children"`
	Rationale string  `json:"rationale"`
}

// Child is one loop of a Split. Its lists name siblings.
type Child struct {
	Name string `json:"name"`
	Ask
	DependsOn     []string `json:"depends_on"`
	ConflictsWith []string `json:"conflicts_with"`
}

// PullRequest is the publisher's answer.
type PullRequest struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Proposals is the act role's answer.
type Proposals struct {
	Proposals []Proposal `json:"proposals"`
}

// Proposal is a change that answers one signal.
type Proposal struct {
	Signal string `json:"signal"`
	// Kind is process or architecture.
	Kind      string `json:"kind"`
	Change    string `json:"change"`
	Rationale string `json:"rationale"`
}

// Document is the writer's answer.
type Document struct {
	Document string `json:"document"`
}
