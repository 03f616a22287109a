// As UnityEngine.cs, for the editor.

using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace UnityEditor
{
    public static class FileUtil
    {
        public static string GetPhysicalPath(string logicalPath) => Regex.Replace(logicalPath, "^Packages/", "Library/PackageCache/");
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string[] exts, string[] overrideExts, int importQueueOffset) { }
    }

    public abstract class ScriptedImporter : UnityEngine.Object
    {
        public abstract void OnImportAsset(AssetImportContext ctx);
    }

    public sealed class AssetImportContext
    {
        public readonly List<string> Sources = new List<string>(), Errors = new List<string>(), Warnings = new List<string>();
        public string assetPath;
        public UnityEngine.Object mainObject;

        public void DependsOnSourceAsset(string path) => Sources.Add(path);
        public void LogImportError(string msg) => Errors.Add(msg);
        public void LogImportWarning(string msg) => Warnings.Add(msg);
        public void AddObjectToAsset(string identifier, UnityEngine.Object obj) { }
        public void SetMainObject(UnityEngine.Object obj) => mainObject = obj;
    }
}
