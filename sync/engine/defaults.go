package engine

import (
	"maps"
	"strings"

	"boathook/sync/protocol"
)

// Defaults is everything outside the spec that shapes a pod template. Each
// workload records the Defaults that it was made with, and is rendered with
// them until the user causes a roll. So a new release restarts no pod.
type Defaults struct {
	// TemplateVersion lets an application keep rendering an earlier template.
	TemplateVersion int `json:"templateVersion"`
	// Images are the default images, by role.
	Images map[string]string `json:"images,omitempty"`
	// Settings are the values of the kind's Settings, by name.
	Settings map[string]string `json:"settings,omitempty"`
}

// Setting is a flag of the hook that a kind reads. It is empty by default.
type Setting struct {
	Name, Usage string
	// Check, if set, vets a value when the hook starts.
	Check func(value string) error
}

// Options are the same for every request.
type Options struct {
	// ImageRegistry replaces the registry of every default image.
	ImageRegistry string
	// Settings holds the values of the kinds' Settings, by name.
	Settings map[string]string
}

func (o Options) defaults(kind *Kind) Defaults {
	defaults := Defaults{
		TemplateVersion: max(kind.TemplateVersion, 1),
		Images:          make(map[string]string, len(kind.Images)),
		Settings:        map[string]string{},
	}
	for role, image := range kind.Images {
		defaults.Images[role] = inRegistry(o.ImageRegistry, image)
	}
	for _, setting := range kind.Settings {
		if value := o.Settings[setting.Name]; value != "" {
			defaults.Settings[setting.Name] = value
		}
	}
	return defaults
}

func inRegistry(registry, image string) string {
	if registry == "" {
		return image
	}
	if host, path, nested := strings.Cut(image, "/"); nested && strings.ContainsAny(host, ".:") {
		image = path
	}
	return strings.TrimSuffix(registry, "/") + "/" + image
}

func (d Defaults) String() string {
	encoded, _ := protocol.Marshal(d) // Strings and a number always encode.
	return string(encoded)
}

// recordedDefaults returns the earlier Defaults that the workloads were made
// with. There are none once any workload has moved on to the current ones.
func (o *Observed) recordedDefaults(current Defaults) (recorded Defaults, found bool) {
	currentText, recordedText := current.String(), ""
	for _, child := range o.children.list {
		text := child.Annotations[defaultsAnnotation]
		if text == currentText {
			return Defaults{}, false
		}
		recordedText = max(recordedText, text)
	}
	if recordedText == "" || protocol.Unmarshal([]byte(recordedText), &recorded) != nil {
		return Defaults{}, false
	}
	// A role that is new in this release has no earlier image.
	images := maps.Clone(current.Images)
	maps.Copy(images, recorded.Images)
	recorded.Images = images
	return recorded, true
}
