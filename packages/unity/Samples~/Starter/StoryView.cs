using System;
using System.Collections.Generic;
using Petriplot;
using UnityEngine;

/// <summary>Shows a story's last lines, and a button for each thing that the player can do.</summary>
[RequireComponent(typeof(StoryRunner))]
public sealed class StoryView : MonoBehaviour
{
    const int MostLines = 12;

    readonly Queue<string> lines = new Queue<string>();
    StoryRunner runner;
    Offer[] offers = Array.Empty<Offer>();

    void Awake()
    {
        runner = GetComponent<StoryRunner>();
        runner.OnSay.AddListener(line =>
        {
            var speaker = line.SpeakerLabel ?? line.Speaker;
            Show(speaker == null ? $"{line.Time}  {line.Text}" : $"{line.Time}  {speaker}: {line.Text}");
        });
        runner.OnEnd.AddListener(ending => Show($"The end: {ending}"));
    }

    void Show(string line)
    {
        lines.Enqueue(line);
        if (lines.Count > MostLines) lines.Dequeue();
    }

    // OnGUI runs several times in a frame, and must draw the same each time.
    void LateUpdate() => offers = runner.Story?.Offers() ?? Array.Empty<Offer>();

    void OnGUI()
    {
        foreach (var line in lines) GUILayout.Label(line);
        foreach (var offer in offers)
            if (GUILayout.Button(offer.Text)) runner.Choose(offer.Name);
    }
}
