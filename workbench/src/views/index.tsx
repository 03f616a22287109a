import { usePicture } from "../hooks";

export function NetView() {
  const { value, error } = usePicture<{ svg: string }>({});
  return error ? <p>{error}</p> : <img alt="The net" src={value && `data:image/svg+xml,${encodeURIComponent(value.svg)}`} />;
}

export const TimelineView = NetView;
export const QuestMapView = NetView;
