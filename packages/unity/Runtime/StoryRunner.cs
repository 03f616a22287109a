using System;
using UnityEngine;
using UnityEngine.Events;

namespace Petriplot
{
    /// <summary>Plays a plot: it gives the story the time of each frame, and raises its effects as events.</summary>
    [AddComponentMenu("petriplot/Story Runner")]
    public sealed class StoryRunner : MonoBehaviour
    {
        [Tooltip("If this changes, or is imported again, the story goes on in the new plot.")]
        public PlotAsset Asset;
        [Tooltip("The story's seconds for each second of the game. At 0 it moves only when you advance it.")]
        public double Speed = 60;
        [Tooltip("One of the plot's Languages, or empty for its own words. It may change at any time.")]
        public string Language = "";
        [Tooltip("Otherwise, call Begin or Restore.")]
        public bool PlayOnStart = true;
        public bool RandomSeed = true;
        [Tooltip("Used without Random Seed. The same plot, seed and calls give the same story.")]
        public ulong Seed;

        [Tooltip("A story has begun or been restored, and no time has passed: set its facts here.")]
        public UnityEvent OnStarted = new UnityEvent();
        [Tooltip("Every effect, before the event for its kind.")]
        public UnityEvent<Effect> OnEffect = new UnityEvent<Effect>();
        [Tooltip("A line for the reader.")]
        public UnityEvent<Effect> OnSay = new UnityEvent<Effect>();
        [Tooltip("Something for the game to do.")]
        public UnityEvent<Effect> OnDo = new UnityEvent<Effect>();
        [Tooltip("The story is over, with the ending of this name. What the ending says comes next.")]
        public UnityEvent<string> OnEnd = new UnityEvent<string>();
        [Tooltip("Every variable also comes after a start, a reload and a change of language.")]
        public UnityEvent<Change> OnVariableChanged = new UnityEvent<Change>();
        [Tooltip("The story goes on in a changed plot. The list says what could not be carried over.")]
        public UnityEvent<string[]> OnReloaded = new UnityEvent<string[]>();

        /// <summary>For choices, events, facts and saves. Null before it begins. The runner disposes of it.</summary>
        public Story Story { get; private set; }

        // Unity would keep a private string over a reload of the scripts, which the story does not outlive.
        [NonSerialized] string revision, spoken;
        [NonSerialized] bool hasFailed;

        Plot Plot => Asset != null ? Asset.Plot : throw new InvalidOperationException("the Story Runner has no Asset");

        /// <summary>Starts a new story, in place of any that runs.</summary>
        public void Begin() => Play(Plot.Start(RandomSeed ? BitConverter.ToUInt64(Guid.NewGuid().ToByteArray(), 8) : Seed));

        /// <summary>Goes on from what Story.Save gave. If that throws, the present story stays.</summary>
        public void Restore(string save) => Play(Plot.Restore(save));

        /// <summary>As Restore, but goes on in spite of misfits, and returns them.</summary>
        public string[] Salvage(string save)
        {
            Play(Plot.Salvage(save, out var misfits));
            return misfits;
        }

        /// <summary>Picks one of Story.Offers by its name. A button can call it.</summary>
        public void Choose(string offer) =>
            (Story ?? throw new InvalidOperationException("the story has not begun")).Choose(offer);

        public void Stop()
        {
            Story?.Dispose();
            Story = null;
        }

        void Play(Story story)
        {
            Stop();
            (Story, revision, spoken, hasFailed) = (story, Asset.revision, "", false);
            if (Language != spoken) Translate();
            OnStarted.Invoke();
        }

        void Start()
        {
            // Another script may have restored a save by now.
            if (PlayOnStart && Story == null) Begin();
        }

        void Update()
        {
            if (Story != null && Asset != null && Asset.revision != revision) Reload();
            if (Story != null && Language != spoken) Translate();
            if (Story != null && !hasFailed && Speed > 0) Advance(Time.deltaTime * Speed);
            // A listener may stop the story, or begin another.
            for (Effect effect; (effect = Story?.NextEffect()) != null;) Raise(effect);
            if (Story == null) return;
            foreach (var change in Story.TakeChanges()) OnVariableChanged.Invoke(change);
        }

        void OnDestroy() => Stop();

        void Reload()
        {
            revision = Asset.revision;
            // The importer has shown the error, and the story stays on the last plot that was sound.
            if (Asset.Error != null) return;
            var misfits = Story.Reload(Asset.Plot);
            hasFailed = false;
            // The translation may be what has changed.
            Translate();
            foreach (var misfit in misfits) Debug.LogWarning(misfit, this);
            OnReloaded.Invoke(misfits);
        }

        void Translate()
        {
            spoken = Language;
            try
            {
                Asset.Translate(Story, Language);
            }
            catch (PetriplotException failure)
            {
                // The story goes on in the language that it had.
                Debug.LogException(failure, this);
            }
        }

        void Advance(double seconds)
        {
            try
            {
                Story.Advance(seconds);
            }
            catch (PetriplotException failure) when (failure.Kind == ErrorKind.Backlog)
            {
                // The effects are taken next, and it catches up in the next frame.
            }
            catch (PetriplotException failure) when (failure.Kind == ErrorKind.Stopped)
            {
                hasFailed = true;
                Debug.LogException(failure, this);
            }
        }

        void Raise(Effect effect)
        {
            OnEffect.Invoke(effect);
            if (effect.Kind == EffectKind.Say) OnSay.Invoke(effect);
            if (effect.Kind == EffectKind.Do) OnDo.Invoke(effect);
            if (effect.Kind == EffectKind.End) OnEnd.Invoke(effect.Text);
        }
    }
}
