"""The categories service: which words behave alike?"""
