package config

// Items is the [items] table.
type Items struct{}

func defaultItems() Items { return Items{} }

func (*Items) validate(*validator) {}
