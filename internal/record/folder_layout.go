package record

// Layout is how another tool keeps the documents of a feature.
type Layout struct {
	Tool string
	// Parent holds one folder for each feature. It lies at the top of the repository, or of a project in it.
	Parent string
	// Numbered says that a folder's name opens with a number, as 001-login does.
	Numbered bool
	// Archive is where, below Parent, the tool moves a finished feature's folder, with a date before its name.
	Archive string
	// Differences holds, by a document's usual name, the fields in which the tool's differs from ours.
	Differences map[string]Document
}

// Layouts lists the tools whose documents serve where they are. Of two that fit a path, the first counts.
var Layouts = []Layout{
	{Tool: "Kiro", Parent: ".kiro/specs", Differences: map[string]Document{
		FileRequirements: {Headings: []Heading{requirementsHeading}},
		FileDesign:       {Headings: []Heading{architectureHeading}},
		FileTestingPlan:  {Optional: true},
		FileTasks:        {Supporting: []string{".config.kiro"}},
	}},
	{Tool: "Spec Kit", Parent: "specs", Numbered: true, Differences: map[string]Document{
		FileRequirements: {Names: []string{"spec.md"}, Headings: []Heading{requirementsHeading}},
		FileDesign: {
			Names:      []string{"plan.md"},
			Supporting: []string{"research.md", "data-model.md", "quickstart.md", "contracts/*.md"},
			Headings:   []Heading{technicalContext},
		},
		FileTestingPlan: {Optional: true},
		// These are ticked as the work goes on, so only the final approval covers them.
		FileTasks: {Supporting: []string{"checklists/*.md"}},
	}},
	{Tool: "OpenSpec", Parent: "openspec/changes", Archive: "archive", Differences: map[string]Document{
		FileRequirements: {
			Names:      []string{"proposal.md"},
			Supporting: []string{"specs/*/spec.md", "specs/*/*/spec.md", "specs/*/*/*/spec.md"},
			Headings:   []Heading{whatChanges},
		},
		// The tool asks for no section in a design.
		FileDesign:      {Optional: true, Headings: []Heading{}},
		FileTestingPlan: {Optional: true},
		FileTasks:       {Supporting: []string{".openspec.yaml", "README.md"}},
	}},
}

var technicalContext = Heading{
	Title:     "Technical context",
	Spellings: []string{"technical context"},
	StandIns:  []string{"summary", "architecture", "approach", "project structure"},
	Hint:      "The language, the dependencies and the structure that you chose.",
}

var whatChanges = Heading{
	Title:     "What changes",
	Spellings: []string{"what changes", "changes", "proposed changes"},
	StandIns:  []string{"proposal", "solution", "proposed solution", "scope", "approach", "requirements", "summary"},
	Hint:      "What will be different for a user?",
}
