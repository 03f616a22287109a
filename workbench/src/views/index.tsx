// The three pictures. Rust draws each as SVG, and turns each gesture into an edit of the text.

import "./views.css";

export { NetView, QuestMapView } from "./graph";
export { TimelineView } from "./timeline";
