// Stands in for the little of Unity's engine that the package uses, so that it compiles and runs
// under .NET. It shows that the package's own logic is right, and nothing of Unity itself.

using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class Object { }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public class MonoBehaviour : Object
    {
        public object Sibling;
        public T GetComponent<T>() => (T)Sibling;
    }

    public static class Time { public static float deltaTime = 1; }

    public static class Debug
    {
        public static readonly List<string> Console = new List<string>();
        public static void Log(object message) => Console.Add($"{message}");
        public static void LogWarning(object message, Object context) => Console.Add($"warning: {message}");
        public static void LogException(Exception exception, Object context) => Console.Add($"error: {exception.Message}");
    }

    public static class GUILayout
    {
        public static readonly List<string> Labels = new List<string>();
        /// <summary>The text of the button that the player clicks.</summary>
        public static string Clicked;
        public static void Label(string text) => Labels.Add(text);
        public static bool Button(string text) => text == Clicked;
    }

    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public delegate void UnityAction<T>(T argument);

    public class UnityEvent
    {
        UnityAction listeners;
        public void AddListener(UnityAction call) => listeners += call;
        public void Invoke() => listeners?.Invoke();
    }

    public class UnityEvent<T>
    {
        UnityAction<T> listeners;
        public void AddListener(UnityAction<T> call) => listeners += call;
        public void Invoke(T argument) => listeners?.Invoke(argument);
    }
}
